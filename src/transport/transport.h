/* The tracers' fields, and the tasks of one step. */
#ifndef TF_TRANSPORT_TRANSPORT_H
#define TF_TRANSPORT_TRANSPORT_H

#include "flow/flow.h"
#include "runtime/exchange.h"
#include "runtime/sums.h"
#include "transport/rim.h"
#include "transport/tables.h"

struct tf_transport {
    struct tf_tracer *tracers;
    int count;
    struct tf_method method;
    const struct tf_geometry *geometry;
    double volume; /* of the sea, for the ages' budgets */

    struct tf_field q, previous; /* one component for each tracer; they swap at each step */
    struct tf_field ledger, history, losses,
        trends;             /* see codelets/step.h; the last three only if needed */
    struct tf_field beyond; /* see codelets/ends.h; only if that kernel is needed */
    struct tf_exchange *exchange;
    struct tf_tables tables;
    struct tf_rim rim;

    /* The tables of codelets/even.h, by tile, and what they were made for. */
    struct tf_block **alike;
    double alike_dt;
};

int tf_transport_new(struct tf_transport *transport, struct tf_pool *pool,
                     const struct tf_geometry *geometry, struct tf_tracer *tracers, int count,
                     struct tf_method method, struct tf_error *err);

/* Once the tracers are loaded: evens out bonded cells in those that are `fresh`, and fills the
 * ghosts beyond open sides, for this time of the calendar. */
int tf_transport_begin(struct tf_transport *transport, const struct tf_flow_state *flow,
                       const bool *fresh, double time, struct tf_error *err);

/* Step `number`, which begins `elapsed` seconds after the run's start. */
struct tf_moment {
    long number;
    double start, elapsed, dt;
};

/* What other kernels have done towards a step. */
struct tf_prepared {
    bool losses; /* whether they have left any */
    bool sides;  /* whether those are all that passes side faces */
};

/* Submits a step. The halos of `q` are then the caller's to exchange. */
int tf_transport_step(struct tf_transport *transport, const struct tf_flow_state *flow,
                      struct tf_moment moment, struct tf_prepared prepared, struct tf_error *err);

/* Adds each tracer of a field, with a sign, to one of its trends if there are any. */
void tf_transport_note(const struct tf_transport *transport, const struct tf_field *q, int trend,
                       double sign);

void tf_transport_clear(const struct tf_transport *transport, const struct tf_field *field);

/* Adds the last step's share to the tracers' integrals over time, or starts them `afresh` with it.
 */
void tf_transport_integrate(const struct tf_transport *transport, const struct tf_field *integrals,
                            double dt, bool afresh);

/* Copies the wet cells of one field to another of its rank, as many components as that has. */
void tf_transport_copy(const struct tf_transport *transport, const struct tf_field *from,
                       const struct tf_field *to);

/* The names of the terms that add up, as results have them. */
#define TF_BUDGET_TERMS 6
extern const char *const tf_budget_terms[TF_BUDGET_TERMS];

/* What the ledger leaves out of a budget. */
struct tf_unbooked {
    double source, decayed, sides;
};

/* Collective. Of tracer n now; with open sides it waits for the steps so far. */
struct tf_unbooked tf_transport_unbooked(const struct tf_transport *transport, int n);

/* For rank 0. `ledger` holds the sums of the ledger, and `final` is tracer n's amount, at the time
 * of `unbooked`. */
struct tf_budget tf_transport_budget(const struct tf_transport *transport, int n,
                                     struct tf_unbooked unbooked, const struct tf_sums *ledger,
                                     double final);

#endif
