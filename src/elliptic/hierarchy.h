/* The grids of the multigrid cycle. Each is a tensor product that nests in the one before: columns
 * merge in pairs, and rows merge where they are coupled about as strongly as columns are. Towards a
 * pole they are not, so there only the columns merge, until the cells are square. */
#ifndef TF_ELLIPTIC_HIERARCHY_H
#define TF_ELLIPTIC_HIERARCHY_H

#include "elliptic/operator.h"
#include "multigrid.h"

struct tf_coarse_grid {
    struct tf_operator a;
    double *heights;  /* of the rows, in those of the finest grid */
    int *merged;      /* the next grid's row for each of these, and its ny at the end */
    double *rows;     /* the kernel's entries, from row -1 on */
    double stiffness; /* the largest sum of a cell's conductances over its area */
    int corrections;  /* by the next grid in each visit: 1 as in a V-cycle, or 2 as in a W */
};

struct tf_hierarchy {
    int count;
    struct tf_coarse_grid grids[TF_MAX_GRIDS];
};

#define tf_row_entry(grid, j, which) ((grid)->rows[((j) + 1L) * ROW_ENTRIES + (which)])

/* As many grids as a mode with this shift needs. */
void tf_hierarchy_make(struct tf_hierarchy *h, struct tf_pool *pool, const struct tf_operator *a,
                       double least_shift);

/* A mode's last grid: the first on which the shift outweighs half the conductances in every cell.
 */
int tf_hierarchy_depth(const struct tf_hierarchy *h, double shift);

#endif
