/* The algorithm: conjugate gradients, preconditioned by one symmetric multigrid cycle. */
#ifndef TF_ELLIPTIC_CYCLE_H
#define TF_ELLIPTIC_CYCLE_H

#include "elliptic/script.h"

/* Begins a solve, once r holds the right-hand side. */
struct tf_script *tf_cycle_opening(struct tf_pool *pool, const struct tf_bands *bands);

/* One iteration, for modes that use grids 0 to `depth` at most. It reports. */
struct tf_script *tf_cycle_iteration(struct tf_pool *pool, const struct tf_bands *bands, int depth);

#endif
