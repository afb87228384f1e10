/* The cells of the places that a case names: those of sources and stations. */
#ifndef TF_MODEL_PLACES_H
#define TF_MODEL_PLACES_H

#include "case/case.h"
#include "grid/region.h"

struct tf_wanted_place {
    const struct tf_case_place *given;
    const char *key;
    struct tf_shares *cells; /* for the answer */
};

/* All at once, so that each level of a mesh is unpacked once. */
int tf_places_find(const struct tf_wanted_place places[], int count, struct tf_pool *pool,
                   const struct tf_case *c, const struct tf_grid *grid, struct tf_error *err);

#endif
