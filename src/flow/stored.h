/* NEMO's output as a flow: finds the variables in the files, and orders their records in time. */
#ifndef TF_FLOW_STORED_H
#define TF_FLOW_STORED_H

#include "case/case.h"
#include "flow/source.h"

enum tf_role {
    TF_ROLE_U,
    TF_ROLE_V,
    TF_ROLE_W,
    TF_ROLE_E3U,
    TF_ROLE_E3V,
    TF_ROLE_KZ,
    TF_ROLE_KU,
    TF_ROLE_KV,
    TF_ROLE_E3T,
    TF_ROLE_TEMPERATURE,
    TF_ROLE_SALINITY,
    TF_ROLES
};

struct tf_stored;

/* With `hydrography` it looks for thickness, temperature and salinity instead of diffusivities. */
int tf_stored_open(struct tf_stored **stored, struct tf_flow_source *source, struct tf_pool *pool,
                   const struct tf_grid *grid, const struct tf_case *c, bool hydrography,
                   struct tf_error *err);

bool tf_stored_has(const struct tf_stored *stored, enum tf_role role);

/* One variable at one of the flow's records, until the pool is released. */
int tf_stored_layers(const struct tf_stored *stored, enum tf_role role, int record,
                     struct tf_pool *pool, struct tf_layers *layers, struct tf_error *err);

#endif
