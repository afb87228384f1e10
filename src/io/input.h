/* A field that a case names a file for: which variable it is, its units, and its way to the grid.
 */
#ifndef TF_IO_INPUT_H
#define TF_IO_INPUT_H

#include "io/gridded.h"

/* The variable that is `given`; or else the first with one of the `names`; or else the files' only
 * field. Both may be NULL. Messages send the user to KEY.variable. */
int tf_input_find(const struct tf_variable **variable, struct tf_pool *pool,
                  const struct tf_catalog *files, const char *given, const char *names,
                  const char *key, struct tf_error *err);

/* How to turn a variable into some units; it stays as it is if either has none. `month` is as for
 * tf_units_convert. A refusal ends in the `remedy`. */
int tf_input_conversion(struct tf_conversion *conversion, const struct tf_variable *variable,
                        const char *units, double month, const char *remedy, struct tf_error *err);

/* One record at cell centres: as it stands if it lies on the grid, and otherwise, in a sea,
 * interpolated. `level_units` is as for tf_levels_read. */
int tf_input_layers(struct tf_layers *layers, struct tf_pool *pool, const struct tf_grid *grid,
                    struct tf_gridded gridded, const char *level_units, struct tf_error *err);

#endif
