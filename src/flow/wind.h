/* The flow of a limited area. The wind and each diffusivity are a constant, a profile over the
 * ground, or another model's field. */
#ifndef TF_FLOW_WIND_H
#define TF_FLOW_WIND_H

#include "case/case.h"
#include "flow/source.h"

int tf_wind_open(struct tf_flow_source *source, struct tf_pool *pool, const struct tf_grid *grid,
                 const struct tf_case *c, struct tf_error *err);

#endif
