/* Completes a record whose side transports have been read: finds what passes each column's ends,
 * corrects the side transports if that is wanted, and gives the vertical ones. */
#ifndef TF_FLOW_BALANCE_H
#define TF_FLOW_BALANCE_H

#include "flow/correction.h"
#include "flow/source.h"

/* A record, made consistent with one rate at which the ground moves. */
struct tf_balanced {
    struct tf_field transports;
    struct tf_field ends; /* see codelets/faces.h; only on a grid that swells */
};

struct tf_balance {
    const struct tf_geometry *geometry;
    int versions;                                       /* of each record */
    struct tf_correction *correction;                   /* or NULL */
    struct tf_field columns, changes[TF_MOST_VERSIONS]; /* see codelets/correct.h */
    double *outflow, *surpluses[TF_MOST_VERSIONS], *ends[TF_MOST_VERSIONS]; /* maps */

    /* The largest correction so far: in m/s, and its root mean square over the stored flow's. */
    double speed, relative;
};

/* Collective, both. */
int tf_balance_new(struct tf_balance *balance, struct tf_pool *pool,
                   const struct tf_geometry *geometry, int versions, bool correct,
                   struct tf_error *err);

/* The last of the versions holds the record as stored. Each has a map in `rates` if the ground
 * moves. */
int tf_balance_record(struct tf_balance *balance, const struct tf_flow_record *record,
                      const struct tf_balanced versions[], double *const rates[],
                      struct tf_error *err);

#endif
