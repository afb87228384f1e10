/* The surface fluxes, light and restoring of a case, as uses of codelets/feed.h. */
#ifndef TF_OCEAN_FEEDS_H
#define TF_OCEAN_FEEDS_H

#include "ocean/physics.h"

/* Marks those that act, and tells whether one needs the mixed layer. */
bool tf_feeds_choose(struct tf_physics *physics);

int tf_feeds_open(struct tf_physics *physics, struct tf_pool *pool, const struct tf_grid *grid,
                  enum tf_calendar calendar, const struct tf_tracer *tracers,
                  const struct tf_layers *initial, struct tf_error *err);

#endif
