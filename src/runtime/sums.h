/* Sums along the rows of the grid, whose bits no tiling, schedule or rank count changes.
 *
 * A kernel writes each tile's partial sums (see codelets/sum.h). A task for each band of tiles adds
 * them as soon as that band's are done, and one message per rank brings them all to rank 0. */
#ifndef TF_RUNTIME_SUMS_H
#define TF_RUNTIME_SUMS_H

#include "runtime/field.h"

struct tf_sums {
    struct tf_runtime *runtime;
    const struct tf_tiling *tiling;
    int levels, components;
    struct tf_block **partials; /* by tile, for the kernel */
    struct tf_block **bands;
    long long *words; /* as last collected */
};

void tf_sums_new(struct tf_sums *sums, struct tf_pool *pool, struct tf_runtime *runtime,
                 const struct tf_tiling *tiling, int levels, int components);

/* Follows the tasks that write the partials. */
void tf_sums_submit(const struct tf_sums *sums);

/* Submits both, for the plain sums of a field over the columns that `regions` counts first. */
void tf_sums_submit_field(const struct tf_sums *sums, const struct tf_field *regions,
                          const struct tf_field *field);

/* Waits for this rank's share of the sums. */
void tf_sums_collect(struct tf_sums *sums);

/* Collective. Collects, and leaves the sums over all ranks on rank 0. */
void tf_sums_reduce(struct tf_sums *sums);

#define TF_ALL (-1)

/* A component's sum over row j and level k, either of which may be TF_ALL. */
double tf_sums_value(const struct tf_sums *sums, int component, int j, int k);

#endif
