/* The case's tracers, put on the grid and in the run's time. */
#ifndef TF_MODEL_TRACERS_H
#define TF_MODEL_TRACERS_H

#include "model/clock.h"
#include "transport/tracer.h"

/* `initial` gets each tracer's first state, which can be read until the pool is released. */
int tf_tracers_resolve(struct tf_tracer **tracers, struct tf_layers **initial, struct tf_pool *pool,
                       const struct tf_case *c, const struct tf_grid *grid,
                       const struct tf_clock *clock, struct tf_error *err);

#endif
