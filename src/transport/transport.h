/* The tracers' fields, and the tasks of one step. */
#ifndef TF_TRANSPORT_TRANSPORT_H
#define TF_TRANSPORT_TRANSPORT_H

#include "flow/flow.h"
#include "runtime/exchange.h"
#include "runtime/sums.h"
#include "transport/tracer.h"

struct tf_transport {
    struct tf_tracer *tracers;
    int count;
    enum tf_advection advection;
    const struct tf_field *map;
    double volume; /* of the sea, for the ages' budgets */

    struct tf_field q, previous; /* one component for each tracer; they swap at each step */
    struct tf_field ledger;      /* see codelets/transport.h */
    struct tf_exchange *exchange;
    struct tf_tile_tables *tables; /* by tile */
    double *rates, *releases;      /* room to draft the tables in */
};

int tf_transport_new(struct tf_transport *transport, struct tf_pool *pool,
                     const struct tf_geometry *geometry, struct tf_tracer *tracers, int count,
                     enum tf_advection advection, struct tf_error *err);

/* Submits step `number`, which starts `elapsed` seconds into the run. */
void tf_transport_step(struct tf_transport *transport, const struct tf_flow_state *flow,
                       long number, double elapsed, double dt);

/* Adds the last step's share to the tracers' integrals over time, or starts them `afresh` with it.
 */
void tf_transport_integrate(const struct tf_transport *transport, const struct tf_field *integrals,
                            double dt, bool afresh);

/* Copies the wet cells of one 3-D field to another, as many components as that has. */
void tf_transport_copy(const struct tf_transport *transport, const struct tf_field *from,
                       const struct tf_field *to);

/* `ledger` holds the sums of the ledger, and `final` is tracer n's amount now. */
struct tf_budget tf_transport_budget(const struct tf_transport *transport, int n,
                                     const struct tf_sums *ledger, double final);

#endif
