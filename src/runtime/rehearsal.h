/* Tries the work to come on a few rows, to learn how fast each home is at it, and what it holds. */
#ifndef TF_RUNTIME_REHEARSAL_H
#define TF_RUNTIME_REHEARSAL_H

#include "runtime/portions.h"
#include "runtime/runtime.h"

#define TF_REHEARSED_CELLS 1e5 /* on each core: well past its cache */

/* The columns that a tile takes in memory, with its halo and padding. */
double tf_padded_columns(int ni, int nj);

/* Neither is collective. Faults in the input are left for the run itself to find and tell of. */

/* The bytes of all fields for each such column, or 0. */
double tf_rehearsal_weigh(const struct tf_rehearsal *rehearsal, const struct tf_runtime *runtime,
                          const struct tf_grid *grid);

/* Sets the times of `pace`, for so many wet cells. The trial takes at most `most_rows`. */
bool tf_rehearsal_time(const struct tf_rehearsal *rehearsal, const struct tf_runtime *runtime,
                       const struct tf_grid *grid, int home, int most_rows, double cells,
                       struct tf_pace *pace);

/* The wet cells south of each row, and of the grid's end. */
double *tf_cells_below(struct tf_pool *pool, const struct tf_grid *grid);

#endif
