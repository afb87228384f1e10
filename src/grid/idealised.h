/* Grids made by formula, with NEMO's kind of levels: stretched, with partial cells on the floor. */
#ifndef TF_GRID_IDEALISED_H
#define TF_GRID_IDEALISED_H

#include "grid/lonlat.h"

enum tf_idealised_grid {
    TF_BASIN,   /* closed, with shelves and a ridge */
    TF_CHANNEL, /* periodic in x, flat, all wet */
    TF_GLOBE    /* periodic in x, with continents and a north fold */
};

/* `fold` applies to the globe. */
int tf_grid_idealised(struct tf_grid *grid, struct tf_pool *pool, enum tf_idealised_grid kind,
                      const long size[3], enum tf_fold fold, struct tf_error *err);

struct tf_relief {
    struct tf_lonlat cells;
    const double *heights; /* a map, above the sea [m] */
};

/* Takes such a grid's coasts and floor from a relief instead. A fold's poles and a basin's sides
 * stay land. */
int tf_grid_take_relief(struct tf_grid *grid, struct tf_pool *pool, enum tf_idealised_grid kind,
                        const struct tf_relief *relief, struct tf_error *err);

#endif
