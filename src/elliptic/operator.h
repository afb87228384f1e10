/* The matrix of -div(H grad psi) + mu psi on a logically rectangular grid, integrated over its
 * cells: a conductance for each face, and an area for each cell. Plain data. */
#ifndef TF_ELLIPTIC_OPERATOR_H
#define TF_ELLIPTIC_OPERATOR_H

#include "grid/lonlat.h"

struct tf_operator {
    int nx, ny;
    bool periodic; /* in x */
    enum tf_fold fold;
    bool zonal; /* all wet, periodic, and the same along each row; it then stores one column */

    /* From column and row -1 on. Land has no area. Psi is 0 beyond a side whose faces conduct. A
     * face on the fold appears in the top row for both of its cells. */
    double *east, *north, *area;
};

static inline long tf_operator_index(const struct tf_operator *a, int i, int j)
{
    return a->zonal ? j + 1 : (j + 1L) * (a->nx + 1) + i + 1;
}

/* The columns that it stores. */
static inline int tf_operator_width(const struct tf_operator *a)
{
    return a->zonal ? 1 : a->nx;
}

/* Gives zeros to an operator whose size and kind are set. */
void tf_operator_allocate(struct tf_operator *a, struct tf_pool *pool);

/* On a grid's wet columns, given the conductance of the face east or north of any cell. A seam in y
 * is closed. */
typedef double tf_conductance(const void *self, enum tf_point point, int i, int j);
void tf_operator_of_faces(struct tf_operator *a, struct tf_pool *pool, const struct tf_grid *grid,
                          tf_conductance *conductance, const void *self);

/* On a grid's top level. `weight` is a map of H, or NULL for 1; a face takes the smaller of its
 * two, and 0 makes land. Psi is 0 on the open sides. */
void tf_operator_on_grid(struct tf_operator *a, struct tf_pool *pool, const struct tf_grid *grid,
                         const double *weight, struct tf_sides open);

/* With H = 1, on a whole sphere of equal columns. */
void tf_operator_on_sphere(struct tf_operator *a, struct tf_pool *pool,
                           const struct tf_lonlat *sphere, double radius);

/* The map index of the cell beyond a face, where one of di and dj is 1 or -1; -1 if there is none.
 */
long tf_operator_neighbour(const struct tf_operator *a, int i, int j, int di, int dj);

/* The conductance of that face. */
double tf_operator_face(const struct tf_operator *a, int i, int j, int di, int dj);

/* |b - A psi| / |b| of two maps, or 0 where b is. It shares no code with the solver. */
double tf_operator_residual(const struct tf_operator *a, double mu, const double *b,
                            const double *psi);

#endif
