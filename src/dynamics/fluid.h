/* Layers of fluid on a rotating sphere, and the standard states that they start from: Williamson
 * and others (1992), and Galewsky, Scott and Polvani (2004). Plain data, on the host. */
#ifndef TF_DYNAMICS_FLUID_H
#define TF_DYNAMICS_FLUID_H

#include "grid/lonlat.h"

#define TF_GRAVITY 9.80616   /* [m/s2] */
#define TF_ROTATION 7.292e-5 /* [1/s] */
#define TF_MAX_LAYERS 100

enum tf_standard_state { TF_WILLIAMSON2, TF_WILLIAMSON5, TF_WILLIAMSON6, TF_GALEWSKY };

struct tf_fluid_options {
    enum tf_standard_state state;
    double angle;    /* between the axes of the rotation and the grid [degrees] */
    double lightest; /* the top layer's density over the bottom one's */
};

/* Each is a map for every layer, from the top; u and v are on east and north faces. */
struct tf_motion {
    double *h, *u, *v;
};

struct tf_fluid {
    struct tf_lonlat sphere;
    const struct tf_grid *grid;
    double *densities;
    double *ground, *coriolis; /* maps: the height at centres, and f at north-east corners */
    struct tf_motion initial;
    bool steady; /* whether that is an exact solution */
};

/* Makes the grid too, whose levels are the layers as they start. */
int tf_fluid_make(struct tf_fluid *fluid, struct tf_grid *grid, struct tf_pool *pool,
                  const long size[3], struct tf_fluid_options options, struct tf_error *err);

#endif
