/* Small blocks, in memory that StarPU manages. */
#include "runtime/internal.h"

#include <string.h>

static void forget(void *block)
{
    starpu_data_unregister_submit(((struct tf_block *)block)->handle);
}

struct tf_block *tf_block_new(struct tf_pool *pool, const char *name, int ni, int nj, int nk,
                              int components)
{
    struct tf_block *block = TF_NEW(pool, struct tf_block, 1);
    block->layout = (struct tf_layout){
        .component = (long)ni * nj * nk, .row = ni * nk, .level = ni, .column_mask = -1};
    starpu_variable_data_register(&block->handle, -1, 0,
                                  block->layout.component * components * sizeof(double));
    starpu_data_set_name(block->handle, name);
    tf_pool_defer(pool, forget, block);
    return block;
}

double *tf_block_acquire(struct tf_block *block, enum starpu_data_access_mode mode)
{
    starpu_data_acquire_on_node(block->handle, STARPU_MAIN_RAM, mode);
    return starpu_data_handle_to_pointer(block->handle, STARPU_MAIN_RAM);
}

void tf_block_release(struct tf_block *block)
{
    starpu_data_release_on_node(block->handle, STARPU_MAIN_RAM);
}

struct tf_block *tf_table_new(struct tf_pool *pool, const char *name, const double *values,
                              long count)
{
    struct tf_block *table = tf_block_new(pool, name, (int)count, 1, 1, 1);
    memcpy(tf_block_acquire(table, STARPU_W), values, count * sizeof *values);
    tf_block_release(table);
    return table;
}
