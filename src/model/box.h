/* The limited area of a case: its grid, and which keys belong to it. */
#ifndef TF_MODEL_BOX_H
#define TF_MODEL_BOX_H

#include "case/case.h"

static inline bool tf_case_has_box(const struct tf_case *c)
{
    return tf_case_gives(c, "grid.box");
}

int tf_box_from_case(struct tf_grid *grid, struct tf_pool *pool, const struct tf_case *c,
                     struct tf_error *err);

/* exp(-distance^2 / 2 width^2); a coordinate that is NaN does not count. */
double tf_bell(double x, double centre, double width);

#endif
