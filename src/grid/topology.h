/* Works out how a mesh's edges join, and which of its rows and columns are stored copies. */
#ifndef TF_GRID_TOPOLOGY_H
#define TF_GRID_TOPOLOGY_H

#include "grid/grid.h"

#define TF_UNDECLARED (-1)

/* What a file or the user says: each TF_UNDECLARED, or a truth value or an enum tf_fold. */
struct tf_topology {
    int periodic_x, periodic_y, fold;
    int halos; /* whether the joined edges are stored twice */
};

/* Sets the size in x and y, the topology and the stored box of `grid`. `stored` holds the maps as
 * the files have them: the levels at T points, positions and sizes. */
void tf_topology_settle(struct tf_grid *grid, const struct tf_grid *stored,
                        struct tf_topology declared);

#endif
