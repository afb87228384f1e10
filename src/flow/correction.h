/* Makes a flow mass-consistent. Each column's velocities get the same gradient of a potential
 * added, which is the change of least kinetic energy after which no column gains or loses. */
#ifndef TF_FLOW_CORRECTION_H
#define TF_FLOW_CORRECTION_H

#include "flow/geometry.h"

struct tf_correction;

/* Collective, both. */
int tf_correction_new(struct tf_correction **result, struct tf_pool *pool,
                      const struct tf_geometry *geometry, struct tf_error *err);

/* Corrects the side transports, and gives the vertical ones. `speed` is the largest change [m/s].
 */
int tf_correction_apply(const struct tf_correction *correction, const struct tf_field *transports,
                        double *speed, struct tf_error *err);

/* The vertical transports alone. */
void tf_continuity_submit(const struct tf_geometry *geometry, const struct tf_field *transports);

#endif
