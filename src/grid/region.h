/* A limited area of the atmosphere: a box of equal columns, whose levels follow the ground.
 *
 * Level 0 lies on the ground h, and the last under a flat top H. A point at the nominal height s,
 * which the grid has in place of a depth, lies at z = h + s (1 - h / H). Thicknesses are weighted
 * by the air's density relative to that at z = 0, so that volumes stand for masses. */
#ifndef TF_GRID_REGION_H
#define TF_GRID_REGION_H

#include "grid/grid.h"

struct tf_region {
    double west, south, dx, dy, top; /* [m] */
    double stretch;      /* about how many times thicker the last level is than the first */
    double scale_height; /* of the density; may be infinite */
    double lon, lat;     /* of x = y = 0 [degrees], or NaN */
    double *ground;      /* a map, for the caller to fill */
    bool flat;
};

/* A cell, and its share of something that is spread out. */
struct tf_share {
    long column;
    int level;
    double share;
};

struct tf_shares {
    struct tf_share *items;
    int count;
};

/* Sets the size and the positions. The grid keeps the region. */
void tf_region_begin(struct tf_grid *grid, struct tf_pool *pool, struct tf_region *region,
                     const long size[3]);

/* The rest, once the ground is there. */
int tf_region_close(struct tf_grid *grid, struct tf_pool *pool, struct tf_error *err);

/* Of fractional indices; cell centres have whole ones. */
static inline double tf_region_x(const struct tf_region *region, double i)
{
    return region->west + (i + 0.5) * region->dx;
}

static inline double tf_region_y(const struct tf_region *region, double j)
{
    return region->south + (j + 0.5) * region->dy;
}

/* The box lies on the plane that touches the sphere at its origin. */
double tf_region_lon(const struct tf_region *region, double x);
double tf_region_lat(const struct tf_region *region, double y);
void tf_region_project(const struct tf_region *region, double lon, double lat, double *x,
                       double *y);

/* A place in the air. */
struct tf_spot {
    double x, y, ground, altitude;
};

/* Point (i, j, k) of a kind; beyond the sides the ground goes on level. */
struct tf_spot tf_region_spot(const struct tf_grid *grid, enum tf_point point, int i, int j, int k);

double tf_region_density(const struct tf_region *region, double altitude);

/* Layers from a formula for each point; a profile if they are the same along each level. */
typedef double tf_formula(const void *self, const struct tf_grid *grid, enum tf_point point, int i,
                          int j, int k);
struct tf_layers tf_region_layers(struct tf_pool *pool, const struct tf_grid *grid,
                                  enum tf_point point, bool profile, tf_formula *formula,
                                  const void *self);

/* Linearly over the nearest centres. Along x or y, a size above 0 covers that much evenly instead.
 */
int tf_region_spread(struct tf_shares *shares, struct tf_pool *pool, const struct tf_grid *grid,
                     const double centre[2], const double size[2], double height,
                     struct tf_error *err);

#endif
