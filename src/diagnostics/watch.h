/* Looks out for tracers that have stopped being finite, one look behind, so that the workers never
 * wait for it. Waiting for the look before also keeps submission from running far ahead. */
#ifndef TF_DIAGNOSTICS_WATCH_H
#define TF_DIAGNOSTICS_WATCH_H

#include "transport/transport.h"

struct tf_watch {
    const struct tf_geometry *geometry;
    const struct tf_transport *transport;
    struct tf_sums sums[2]; /* of the ledger */
    long looks;
};

void tf_watch_new(struct tf_watch *watch, struct tf_pool *pool, const struct tf_geometry *geometry,
                  const struct tf_transport *transport);

/* Submits a look, and tells whether the one before found a failure on this rank. */
bool tf_watch_look(struct tf_watch *watch);

/* Collective. Waits for every step so far, and names the first place where one failed. */
int tf_watch_verdict(const struct tf_watch *watch, struct tf_error *err);

/* Collective. The sums of the ledger now, on rank 0. */
const struct tf_sums *tf_watch_ledger(struct tf_watch *watch);

#endif
