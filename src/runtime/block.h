/* Memory that tasks name, and that StarPU moves between devices. */
#ifndef TF_RUNTIME_BLOCK_H
#define TF_RUNTIME_BLOCK_H

#include "runtime/runtime.h"

struct tf_block;

/* A small block without a halo, whose memory StarPU finds where a task first writes it. Releasing
 * the pool does not wait for its tasks. */
struct tf_block *tf_block_new(struct tf_pool *pool, const char *name, int ni, int nj, int nk,
                              int components);

/* The same, holding `count` numbers for kernels to read, or as many bytes as those take. */
struct tf_block *tf_table_new(struct tf_pool *pool, const char *name, const void *values,
                              long count);

/* The same, of zeros. */
struct tf_block *tf_block_zeros(struct tf_pool *pool, const char *name, int ni, int nk,
                                int components);

/* A large block of zeros, for kernels alone to use. */
int tf_workspace_new(struct tf_block **block, struct tf_pool *pool, struct tf_runtime *runtime,
                     const char *name, long length, int components, struct tf_error *err);

/* The first tells a trace where a block lies. The second also takes its tasks to its tile's home.
 */
void tf_block_locate(const struct tf_block *block, struct tf_box box);
void tf_block_settle(struct tf_block *block, const struct tf_runtime *runtime,
                     const struct tf_tiling *tiling, int tile);

/* Both wait for the block's tasks. Its numbers hold until it is released. */
const double *tf_block_read(struct tf_block *block);
double *tf_block_edit(struct tf_block *block);
void tf_block_release(struct tf_block *block);

/* Hints, which start a copy to or from a GPU as soon as the block is written. */
void tf_block_expect_at(const struct tf_block *block, const struct tf_runtime *runtime, int home);
void tf_block_expect_in_task(const struct tf_block *block, const struct tf_runtime *runtime);
void tf_block_expect_on_host(const struct tf_block *block);

/* Transfers between ranks take their turn among the block's tasks. Ranks that talk must take the
 * same tags in the same order; this gives the first. If others took none, all must then agree. */
long tf_tags_take(struct tf_runtime *runtime, int count);
void tf_tags_agree(struct tf_runtime *runtime);
void tf_block_send(const struct tf_block *block, int rank, long tag);
void tf_block_receive(const struct tf_block *block, int rank, long tag);

#endif
