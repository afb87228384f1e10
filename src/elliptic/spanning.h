/* A spanning tree of a network, made of its widest links. Any surplus of the nodes can be carried
 * away along it in one sweep, exactly. */
#ifndef TF_ELLIPTIC_SPANNING_H
#define TF_ELLIPTIC_SPANNING_H

#include "base/pool.h"

/* The node numbered `nodes` is the outside, which takes whatever it is sent. */
struct tf_link {
    int from, to;
    double width;
};

struct tf_spanning {
    const struct tf_link *links;
    int count;
    int *order; /* the tree's links, leaves first; as -1 - link where the leaf is its `to` */
    int *basin; /* of each node, and the outside: one of the nodes that it is joined to */
};

void tf_spanning_make(struct tf_spanning *tree, struct tf_pool *pool, const struct tf_link *links,
                      int count, int nodes);

/* Adds to the links' flows what leaves no surplus, but for a closed basin's total in one node. */
void tf_spanning_sweep(const struct tf_spanning *tree, double *surplus, double *flows);

#endif
