/* What the runtime's own files share. Nothing above the runtime includes this. */
#ifndef TF_RUNTIME_INTERNAL_H
#define TF_RUNTIME_INTERNAL_H

#include "runtime/runtime.h"
#include "runtime/task.h"

#include <mpi.h>
#include <starpu.h>
#include <stdatomic.h>

/* Results are gathered on a channel of their own, since a second thread does that while the first
 * goes on submitting steps. */
struct tf_channels {
    MPI_Comm control, results, node;
};

struct tf_block {
    starpu_data_handle_t handle;
    struct tf_layout layout;
    int readers; /* submitted since the last writer */
};

struct tf_kernel {
    const char *name;
    enum tf_shape shape;
    int scratch_arrays, buffers;
    size_t args_bytes;
    enum starpu_data_access_mode modes[TF_MAX_BUFFERS];
};
extern const struct tf_kernel tf_kernels[TF_KERNEL_COUNT];

/* A task's argument. */
struct tf_call {
    struct tf_runtime *runtime;
    enum tf_kernel_id kernel;
    int variant;
    struct tf_launch launch;
    unsigned char handle_of[TF_MAX_BUFFERS]; /* a block given twice is one handle of the task */
    double args[20];
    const struct tf_part *parts;
    int part_count;
    bool by_column;
    int worker;
    double began;
};

struct tf_engine {
    struct starpu_codelet codelets[TF_KERNEL_COUNT];
    struct starpu_perfmodel models[TF_KERNEL_COUNT];
    tf_cpu_kernel *const *cpu_kernels;
    double *scratch[STARPU_NMAXWORKERS];
    struct tf_worker_times {
        double last_end, tasks[TF_KERNEL_COUNT], seconds[TF_KERNEL_COUNT];
    } times[STARPU_NMAXWORKERS];
    struct tf_opencl *opencl;
    long next_tag;      /* for transfers between ranks */
    atomic_bool failed; /* set after `failure` is */
    atomic_flag failing;
    struct tf_error failure;
};

/* Notes the first failure of a task; tf_runtime_status reports it. */
void tf_engine_fail(struct tf_engine *engine, const char *what, const char *why);

void tf_codelets_make(struct tf_runtime *runtime, struct tf_pool *pool);

/* A worker calls this as it starts a task. */
void tf_call_begin(struct tf_call *call);

/* How a GPU takes a part of a call: completes the launch, and gives the blocks and the threads and
 * scratch of each. */
struct tf_gpu_plan {
    size_t blocks, threads, scratch_bytes;
};
struct tf_gpu_plan tf_gpu_plan(struct tf_call *call, int part, size_t scratch_limit);

const char *tf_policy_names(struct tf_pool *pool);
int tf_choose_policy(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err);
int tf_choose_workers(struct starpu_conf *conf, const struct tf_runtime *runtime,
                      struct tf_error *err);

const char *tf_cpu_levels(struct tf_pool *pool);
int tf_cpu_choose(struct tf_runtime *runtime, const char *simd, struct tf_error *err);
void tf_cpu_prepare(struct tf_runtime *runtime, struct tf_pool *pool);
void tf_cpu_run(void *buffers[], void *argument);

void tf_cuda_run(void *buffers[], void *argument);

int tf_opencl_prepare(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err);
void tf_opencl_run(void *buffers[], void *argument);

/* Finds this rank's share of the node, and binds the process to it. */
int tf_machine_share(struct tf_machine *machine, const struct tf_ranks *ranks,
                     struct tf_error *err);

int tf_trace_prepare(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err);

/* Blocks that share one mapping of zeroed host memory. Their layouts are the caller's to set. */
int tf_blocks_reserve(struct tf_block *blocks, const size_t doubles[], int count,
                      struct tf_pool *pool, struct tf_runtime *runtime, const char *name,
                      bool travel, struct tf_error *err);

/* Waits for the tasks that use the block; give it back with tf_block_release. */
double *tf_block_acquire(struct tf_block *block, enum starpu_data_access_mode mode);

#endif
