/* What every command starts from: a case's grid and flow, tiled over a running runtime. */
#ifndef TF_MODEL_DOMAIN_H
#define TF_MODEL_DOMAIN_H

#include "dynamics/fluid.h"
#include "flow/flow.h"
#include "flow/stored.h"

struct tf_domain {
    const struct tf_case *c;
    struct tf_grid grid;
    struct tf_stored *stored; /* NULL unless the flow is in files */
    struct tf_fluid *fluid;   /* NULL without dynamics */
    struct tf_flow_source source;
    struct tf_runtime runtime;
    struct tf_tiling tiling;
    struct tf_geometry geometry;
};

/* Reads the grid and finds the flow. `hydrography` is as for tf_stored_open. */
int tf_domain_read(struct tf_domain *domain, struct tf_pool *pool, const struct tf_ranks *ranks,
                   const struct tf_case *c, bool hydrography, struct tf_error *err);

/* Collective. Starts the runtime, and puts the grid on its tiles. */
int tf_domain_start(struct tf_domain *domain, struct tf_pool *pool, struct tf_ranks *ranks,
                    const struct tf_runtime_options *options, struct tf_error *err);

/* Collective. A new summary, with what all commands report. */
json_t *tf_domain_summary(const struct tf_domain *domain, double volume);

#endif
