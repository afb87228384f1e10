/* A variable on its own longitudes, latitudes and depths, interpolated to the cells of a sea.
 *
 * It is bilinear between the valid points round a centre, and linear in the levels' nominal depths.
 * Where no such point is valid, the nearest on that level stand in; and if those are far away, as
 * in an enclosed basin deeper than the file's, the level above does. */
#ifndef TF_IO_REGRID_H
#define TF_IO_REGRID_H

#include "io/dataset.h"

struct tf_regrid;

/* For one record of a map, a volume or a profile. `level_units` is as for tf_levels_read. */
int tf_regrid_new(struct tf_regrid **result, struct tf_pool *pool, const struct tf_grid *grid,
                  const struct tf_variable *variable, int record, const char *level_units,
                  struct tf_error *err);

/* Fills the window's part of a map. Going down, each of the file's levels is read once. */
int tf_regrid_read(struct tf_regrid *regrid, int k, struct tf_box window, double *map,
                   struct tf_error *err);

#endif
