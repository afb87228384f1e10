/* Steady flows made from streamfunctions, so that every column balances on any grid. */
#ifndef TF_FLOW_IDEALISED_H
#define TF_FLOW_IDEALISED_H

#include "flow/source.h"

enum tf_idealised_flow {
    TF_GYRES, /* two gyres and an overturning, laid out in the grid's indices */
    TF_POLAR, /* a rotation about an axis through the equator, which crosses the North Pole */
    TF_REST
};

/* With a vertical diffusivity that has a mixed layer. */
void tf_flow_idealised(struct tf_flow_source *source, struct tf_pool *pool,
                       const struct tf_grid *grid, enum tf_idealised_flow kind);

#endif
