/* Turns sequential code over bands into tasks and transfers, once, to be submitted many times.
 * A band's phases go into one task until it has to give or take rows; a lone band never has to. */
#ifndef TF_ELLIPTIC_SCRIPT_H
#define TF_ELLIPTIC_SCRIPT_H

#include "elliptic/bands.h"
#include "runtime/task.h"

struct tf_script;

struct tf_script *tf_script_begin(struct tf_pool *pool, const struct tf_bands *bands);

/* Appends a phase for some rows of one band. */
void tf_script_add(struct tf_script *script, int band, struct tf_phase phase, struct tf_rows rows);

/* One band's part in an exchange of rows that are all `length` long. */
struct tf_offer {
    int row_zero; /* in its work space */
    struct tf_rows has, wants;
};
void tf_script_share(struct tf_script *script, const struct tf_offer offers[], int length,
                     int depth);

/* With `reports`, the script ends by copying the scalars out on each rank. */
void tf_script_end(struct tf_script *script, bool reports);

/* A script with the buffers that its messages travel in. All ranks make the same ones. */
struct tf_performance {
    const struct tf_script *script;
    struct tf_runtime *runtime;
    struct tf_block *const *work; /* by band */
    struct tf_block **boxes;
    long first_tag;
};

struct tf_performance tf_performance_new(struct tf_pool *pool, struct tf_runtime *runtime,
                                         const struct tf_script *script,
                                         struct tf_block *const work[], int most_modes);

/* `modes` is the kernel's table, and `report` takes SCALARS numbers for each mode. */
void tf_performance_submit(const struct tf_performance *performance, struct multigrid_args args,
                           struct tf_block *modes, int count, struct tf_block *report);

#endif
