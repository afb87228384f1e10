/* The longest step that the flow allows. */
#ifndef TF_TRANSPORT_STABILITY_H
#define TF_TRANSPORT_STABILITY_H

#include "flow/flow.h"

struct tf_stability {
    double step;          /* infinite where nothing moves */
    long column;          /* that sets it, or -1 */
    double surface_speed; /* the largest, of what columns do not balance [m/s] */
};

/* Raises the map `limit` to what a flow needs; see codelets/stability.h. */
void tf_stability_submit(const struct tf_flow_state *flow, struct tf_method method, bool bonds,
                         const struct tf_field *limit);

/* Collective. Reads, and so checks, every record that the times between `from` and `until` need. */
int tf_stability_find(struct tf_stability *stability, struct tf_flow *flow, struct tf_method method,
                      bool bonds, double from, double until, struct tf_error *err);

#endif
