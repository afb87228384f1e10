/* What a tracer has in a limited area alone: its outer field, its first state, its exchanges with
 * the ground and the top, and perhaps an exact solution. */
#ifndef TF_MODEL_AIRBORNE_H
#define TF_MODEL_AIRBORNE_H

#include "diagnostics/plume.h"
#include "model/clock.h"
#include "transport/tracer.h"

/* A steady wind takes its calendar and start from the first outer field that has times. */
int tf_airborne_date_flow(struct tf_flow_source *source, struct tf_pool *pool,
                          const struct tf_case *c, const struct tf_grid *grid,
                          struct tf_error *err);

/* The tracer has its name, scale and any units given. */
int tf_airborne_resolve(struct tf_tracer *tracer, struct tf_layers *initial, struct tf_pool *pool,
                        const struct tf_case *c, const struct tf_case_tracer *given,
                        const struct tf_grid *grid, const struct tf_clock *clock,
                        struct tf_error *err);

/* The longest step in which nothing settles through more than a level. */
double tf_airborne_settling_step(const struct tf_grid *grid, const struct tf_tracer *tracers,
                                 int count);

/* Whether tracer n asks to be compared with the exact plume, and the case is one. */
bool tf_airborne_plume(struct tf_plume *plume, const struct tf_case *c, const struct tf_grid *grid,
                       const struct tf_tracer *tracers, int n, double time);

#endif
