/* The change of least kinetic energy after which no column has a surplus. It is the gradient of a
 * potential, the same on all levels, which is 0 beyond open sides. What the solver leaves is swept
 * away along a tree, so that the columns balance to rounding. */
#ifndef TF_FLOW_CORRECTION_H
#define TF_FLOW_CORRECTION_H

#include "flow/geometry.h"

#define TF_MOST_VERSIONS 2

struct tf_correction;

struct tf_correction_size {
    double energy; /* the sum of volume times the square of the change */
    double speed;  /* the largest change [m/s] */
};

/* Collective. For so many versions of a flow at a time. */
int tf_correction_new(struct tf_correction **result, struct tf_pool *pool,
                      const struct tf_geometry *geometry, int versions, struct tf_error *err);

/* A map that gives the columns of a basin one number: that of a column, or of none if it is open.
 */
const int *tf_correction_basins(const struct tf_correction *correction);

/* Collective. A version's surplus is a map of what each column gains too much, which adds up to 0
 * in a closed basin; it is used up, and has room for one more. Loads its map `change` of
 * codelets/correct.h, and gives the largest size. */
int tf_correction_find(const struct tf_correction *correction, double *const surpluses[],
                       const struct tf_field changes[], struct tf_correction_size *size,
                       struct tf_error *err);

#endif
