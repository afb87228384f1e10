/* Halo exchange, as tasks. A tile packs the columns that others need into an edge block for each
 * rank or home that wants some; a halo task then waits for the edges that it draws on, and nothing
 * else. Seams and folds are only different lists of columns, and a remote edge is only a transfer.
 */
#ifndef TF_RUNTIME_EXCHANGE_H
#define TF_RUNTIME_EXCHANGE_H

#include "runtime/field.h"

struct tf_exchange;

/* Plans the exchange for 3-D fields at cell centres with as many components as this one. Unless
 * `sideways`, it leaves out the halos to the east and west. */
struct tf_exchange *tf_exchange_new(struct tf_pool *pool, const struct tf_field *like,
                                    bool sideways);

/* Every rank submits this. */
void tf_exchange_submit(const struct tf_exchange *exchange, const struct tf_field *field);

#endif
