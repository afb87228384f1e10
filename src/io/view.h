/* Where a variable has the points of a grid with an atlas. Its file may run through them in any
 * direction, start anywhere round the globe, and hold others besides. */
#ifndef TF_IO_VIEW_H
#define TF_IO_VIEW_H

#include "io/dataset.h"

struct tf_view;

/* `level_units` is as for tf_levels_read. A variable with one level or none has one map for them
 * all. */
int tf_view_new(const struct tf_view **result, struct tf_pool *pool, const struct tf_grid *grid,
                const struct tf_variable *variable, const char *level_units, struct tf_error *err);

/* Fills the window's part of a map. A repeated column counts by the mean of its copies. */
int tf_view_read(const struct tf_view *view, int record, int k, struct tf_box window, double *map,
                 struct tf_error *err);

#endif
