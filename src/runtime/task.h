/* Tasks: one kernel on one tile. Submitting returns at once; a task starts when the tasks submitted
 * before it are done with its blocks. */
#ifndef TF_RUNTIME_TASK_H
#define TF_RUNTIME_TASK_H

#include "kernels.h"
#include "runtime/block.h"

/* Phases that a GPU takes in one launch, and how many rows they offer it at once. */
struct tf_part {
    int first_phase, end_phase, rows;
};

struct tf_work {
    int ni, nj, nk;
    bool urgent;                 /* others are waiting for it */
    int variant;                 /* tells the performance model of arguments that change the cost */
    const struct tf_part *parts; /* of a kernel of phases; they must outlive the task */
    int part_count;
    int margin;     /* columns of every field's halo that it takes too */
    bool by_column; /* whether one thread of a GPU must take a whole column of a slab */
};

static inline struct tf_work tf_tile_work(const struct tf_tiling *tiling, int tile)
{
    const struct tf_box box = tiling->tiles[tile].box;
    return (struct tf_work){.ni = box.ni, .nj = box.nj, .nk = tiling->grid->nz};
}

/* With the first columns of the halo too, which a stage of advection takes; a circled grid has
 * none.
 */
static inline struct tf_work tf_with_rim(struct tf_work work, const struct tf_tiling *tiling)
{
    work.margin = !tiling->grid->circled;
    return work;
}

/* With the faces on the tile's south and west edges. */
static inline struct tf_work tf_face_work(const struct tf_tiling *tiling, int tile)
{
    struct tf_work work = tf_tile_work(tiling, tile);
    work.ni++;
    work.nj++;
    return work;
}

#define TF_KERNEL_ID(name, shape, arrays) TF_KERNEL_##name,
enum tf_kernel_id { TF_KERNELS(TF_KERNEL_ID) TF_KERNEL_COUNT };

/* A buffer that the kernel will not use may be NULL, unless it is the first. */
void tf_submit(struct tf_runtime *runtime, enum tf_kernel_id kernel, struct tf_work work,
               const void *args, struct tf_block *const blocks[]);

const char *tf_kernel_name(enum tf_kernel_id kernel);
bool tf_kernel_writes(enum tf_kernel_id kernel, int buffer);

/* For each kernel: union NAME_blocks, with a member for each buffer, and tf_submit_NAME. */
#define TF_BLOCK_MEMBER(mode, name) struct tf_block *name;
#define TF_SUBMITTER(name, shape, arrays)                                                          \
    union name##_blocks {                                                                          \
        struct {                                                                                   \
            name##_BUFFERS(TF_BLOCK_MEMBER)                                                        \
        };                                                                                         \
        struct tf_block *all[TF_MAX_BUFFERS];                                                      \
    };                                                                                             \
    static inline void tf_submit_##name(struct tf_runtime *runtime, struct tf_work work,           \
                                        struct name##_args args, union name##_blocks blocks)       \
    {                                                                                              \
        tf_submit(runtime, TF_KERNEL_##name, work, &args, blocks.all);                             \
    }
TF_KERNELS(TF_SUBMITTER)

#endif
