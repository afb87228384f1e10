/* NEMO's output as a flow. */
#ifndef TF_FLOW_NEMO_H
#define TF_FLOW_NEMO_H

#include "flow/inventory.h"

/* It opens the sides and the bottom of a window that was cut from a larger mesh. A diagnosis
 * leaves them. */
int tf_nemo_open(struct tf_flow_source *source, struct tf_inventory *inventory,
                 struct tf_grid *grid, struct tf_pool *pool, enum tf_purpose purpose,
                 struct tf_error *err);

#endif
