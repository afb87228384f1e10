/* An operator's closed basins. Without a shift, a constant in any of them is a null vector: the
 * right-hand side must have no mean there, and the solution is given none. */
#ifndef TF_ELLIPTIC_BASINS_H
#define TF_ELLIPTIC_BASINS_H

#include "elliptic/operator.h"

struct tf_basins {
    const struct tf_operator *a;
    int count;
    int *of; /* a map: from 1, or 0 on land and wherever an open side can be reached */
};

void tf_basins_find(struct tf_basins *basins, struct tf_pool *pool, const struct tf_operator *a);

/* Takes from a map its mean over the area of each basin. A constant leaves exactly 0. */
void tf_basins_remove_means(const struct tf_basins *basins, double *map);

#endif
