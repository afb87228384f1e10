/* A variable of a file, as a field on the grid. */
#ifndef TF_IO_GRIDDED_H
#define TF_IO_GRIDDED_H

#include "io/dataset.h"
#include "io/units.h"

enum tf_sign { TF_ANY_SIGN, TF_NOT_NEGATIVE, TF_POSITIVE };

struct tf_gridded {
    const struct tf_variable *variable;
    int record;
    enum tf_point point;
    enum tf_sign sign;               /* what its wet values must be, besides finite */
    struct tf_conversion conversion; /* {0} for none */
    const struct tf_view *view;      /* unless the variable lies in the grid's own order */
    struct tf_regrid *regrid;        /* instead, where it has other points */
};

/* Refuses a variable that is neither a profile, a map nor a 3-D field of this grid. The files'
 * stored halos may be there or not. */
int tf_gridded_check(const struct tf_variable *variable, const struct tf_grid *grid,
                     struct tf_error *err);

/* Checks the shape now, and each value as it is read. */
int tf_gridded_layers(struct tf_layers *layers, struct tf_pool *pool, const struct tf_grid *grid,
                      struct tf_gridded gridded, struct tf_error *err);

/* Reads the window's part of a level, unchecked. */
int tf_gridded_read(const struct tf_variable *variable, int record, int k,
                    const struct tf_grid *grid, struct tf_box window, double *map,
                    struct tf_error *err);

#endif
