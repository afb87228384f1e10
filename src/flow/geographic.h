/* Winds and currents on longitudes and latitudes, as a grid and a flow. */
#ifndef TF_FLOW_GEOGRAPHIC_H
#define TF_FLOW_GEOGRAPHIC_H

#include "flow/inventory.h"
#include "grid/atlas.h"

/* No wind or current reaches 500 m/s, so such values mark gaps that their file does not declare. */
static inline bool tf_is_gap(double speed)
{
    return !(fabs(speed) < 500);
}

/* The grid of the first record. `ground`, unless NULL, holds the surface pressure that an earlier
 * run made it from. */
int tf_geographic_grid(struct tf_grid *grid, struct tf_inventory *inventory, struct tf_pool *pool,
                       const struct tf_variable *ground, struct tf_error *err);

int tf_geographic_open(struct tf_flow_source *source, struct tf_inventory *inventory,
                       const struct tf_grid *grid, struct tf_pool *pool, enum tf_purpose purpose,
                       struct tf_error *err);

/* One record's whole map [Pa]. */
int tf_geographic_pressure(struct tf_inventory *inventory, const struct tf_grid *grid, int record,
                           double *map, struct tf_error *err);

/* The vertical diffusivity as the kernels take it, from a variable's layers, or else a constant, or
 * else the standard profile. */
struct tf_layers tf_geographic_mixing(struct tf_pool *pool, const struct tf_grid *grid,
                                      const struct tf_layers *stored, double constant);

#endif
