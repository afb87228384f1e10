#include "runtime/task.h"

#include "base/numbers.h"
#include "runtime/internal.h"

#include <math.h>
#include <stdlib.h>

/* Raise this when kernels change enough to outdate the timings that StarPU keeps. */
#define MODEL_VERSION "4"

#define MAX_READERS 512

#define MODE_IN STARPU_R
#define MODE_OUT STARPU_W
#define MODE_INOUT STARPU_RW
#define MODE(mode, name) MODE_##mode,
#define BUFFERS(name) TF_COUNT(((const int[]){name##_BUFFERS(MODE)}))
#define DESCRIBE(name, shape, arrays)                                                              \
    {#name, shape, arrays, BUFFERS(name), sizeof(struct name##_args), {name##_BUFFERS(MODE)}},
const struct tf_kernel tf_kernels[] = {TF_KERNELS(DESCRIBE)};

#define CHECK(name, shape, arrays)                                                                 \
    _Static_assert(sizeof(struct name##_args) <= sizeof((struct tf_call *)0)->args, #name);
TF_KERNELS(CHECK)

static uint32_t footprint(struct starpu_task *task)
{
    const struct tf_call *call = task->cl_arg;
    return starpu_hash_crc32c_be((uint32_t)call->variant, starpu_task_data_footprint(task));
}

void tf_codelets_make(struct tf_runtime *runtime, struct tf_pool *pool)
{
    for (int id = 0; id < TF_KERNEL_COUNT; id++) {
        struct starpu_perfmodel *model = &runtime->engine->models[id];
        model->type = STARPU_HISTORY_BASED;
        model->symbol = tf_format(pool, "tileflow" MODEL_VERSION "_%s", tf_kernels[id].name);
        model->footprint = footprint;

        struct starpu_codelet *codelet = &runtime->engine->codelets[id];
        codelet->name = tf_kernels[id].name;
        codelet->model = model;
        codelet->nbuffers = STARPU_VARIABLE_NBUFFERS;
        codelet->cpu_funcs[0] = tf_cpu_run;
#ifdef TF_HAVE_CUDA
        codelet->cuda_funcs[0] = tf_cuda_run;
        codelet->cuda_flags[0] = STARPU_CUDA_ASYNC;
#endif
#ifdef TF_HAVE_OPENCL
        codelet->opencl_funcs[0] = tf_opencl_run;
        codelet->opencl_flags[0] = STARPU_OPENCL_ASYNC;
#endif
    }
}

static void release_at_once(void *handle)
{
    starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE);
}

/* StarPU built with FxT remembers every reader of a handle until its next writer, and constant data
 * has none. A write access that moves no data and blocks nobody makes it forget them. */
static void count_reader(struct tf_block *block, enum starpu_data_access_mode mode)
{
    block->readers = mode == STARPU_R ? block->readers + 1 : 0;
    if (block->readers <= MAX_READERS)
        return;
    block->readers = 0;
    starpu_data_acquire_on_node_cb(block->handle, STARPU_ACQUIRE_NO_NODE, STARPU_RW,
                                   release_at_once, block->handle);
}

/* Each block becomes one handle of the task, however often the kernel takes it. Only one with a
 * halo has an origin, which the margin moves. */
static void name_handles(struct starpu_task *task, struct tf_call *call,
                         struct tf_block *const blocks[], int margin)
{
    const struct tf_kernel *kernel = &tf_kernels[call->kernel];
    if (kernel->buffers > STARPU_NMAXBUFS) {
        task->dyn_handles = calloc(kernel->buffers, sizeof(starpu_data_handle_t));
        task->dyn_modes = calloc(kernel->buffers, sizeof *task->dyn_modes);
    }
    for (int n = 0; n < kernel->buffers; n++) {
        struct tf_block *block = blocks[n] ? blocks[n] : blocks[0];
        struct tf_layout *layout = &call->launch.layouts[n];
        *layout = block->layout;
        layout->origin -= layout->origin ? margin * (layout->row + 1L) : 0;
        int first = 0;
        while (blocks[first] != block)
            first++;
        const int handle = call->handle_of[n] =
            first < n ? call->handle_of[first] : task->nbuffers++;
        if (!blocks[n])
            continue;
        count_reader(block, kernel->modes[n]);
        STARPU_TASK_SET_HANDLE(task, block->handle, handle);
        STARPU_TASK_SET_MODE(
            task, kernel->modes[n] | (first < n ? STARPU_TASK_GET_MODE(task, handle) : 0), handle);
    }
}

void tf_call_begin(struct tf_call *call)
{
    call->worker = starpu_worker_get_id();
    call->began = tf_wall_seconds();
}

/* A GPU is handed its next task before the last has ended. */
static void end_call(void *argument)
{
    const struct tf_call *call = argument;
    struct tf_worker_times *times = &call->runtime->engine->times[call->worker];
    const double now = tf_wall_seconds();
    times->tasks[call->kernel]++;
    times->seconds[call->kernel] += now - fmax(call->began, times->last_end);
    times->last_end = now;
}

const char *tf_kernel_name(enum tf_kernel_id kernel)
{
    return tf_kernels[kernel].name;
}

bool tf_kernel_writes(enum tf_kernel_id kernel, int buffer)
{
    return tf_kernels[kernel].modes[buffer] & STARPU_W;
}

struct tf_kernel_time tf_kernel_time(const struct tf_runtime *runtime, enum tf_kernel_id kernel)
{
    struct tf_kernel_time total = {0};
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++) {
        total.tasks += runtime->engine->times[worker].tasks[kernel];
        total.seconds += runtime->engine->times[worker].seconds[kernel];
    }
    return total;
}

void tf_submit(struct tf_runtime *runtime, enum tf_kernel_id kernel, struct tf_work work,
               const void *args, struct tf_block *const blocks[])
{
    struct tf_call *call = malloc(sizeof *call);
    if (!call) {
        tf_engine_fail(runtime->engine, tf_kernels[kernel].name, "out of memory");
        return;
    }
    static const struct tf_part whole;
    *call =
        (struct tf_call){runtime,
                         kernel,
                         work.variant,
                         .launch = {work.ni + 2 * work.margin, work.nj + 2 * work.margin, work.nk},
                         .parts = work.parts ? work.parts : &whole,
                         .part_count = work.parts ? work.part_count : 1,
                         .by_column = work.by_column};
    memcpy(call->args, args, tf_kernels[kernel].args_bytes);

    struct starpu_task *task = starpu_task_create();
    task->cl = &runtime->engine->codelets[kernel];
    task->name = tf_kernels[kernel].name;
    task->cl_arg = call;
    task->cl_arg_size = sizeof *call;
    task->cl_arg_free = 1;
    task->priority = work.urgent ? tf_min(1, starpu_sched_get_max_priority()) : STARPU_DEFAULT_PRIO;
    task->epilogue_callback_func = end_call;
    task->epilogue_callback_arg = call;
    name_handles(task, call, blocks, work.margin);
    runtime->tasks++;
    if (starpu_task_submit(task) != 0)
        tf_engine_fail(runtime->engine, tf_kernels[kernel].name, "no worker can run it");
}

struct tf_gpu_plan tf_gpu_plan(struct tf_call *call, int part, size_t scratch_limit)
{
    struct tf_launch *launch = &call->launch;
    const struct tf_kernel *kernel = &tf_kernels[call->kernel];
    const long rows = (long)launch->nj * launch->nk, threads = TF_THREADS(kernel->shape);
    switch (kernel->shape) {
    case TF_ROWS:
        return (struct tf_gpu_plan){tf_divide_up(rows, threads), threads};
    case TF_POINTS:
        return (struct tf_gpu_plan){tf_divide_up(rows * launch->ni, threads), threads};
    case TF_CIRCLES:
        return (struct tf_gpu_plan){rows, threads};
    case TF_PHASES:
        launch->first_phase = call->parts[part].first_phase;
        launch->end_phase = call->parts[part].end_phase;
        launch->width = (int)tf_divide_up(call->parts[part].rows, TF_TEAMS);
        return (struct tf_gpu_plan){(size_t)launch->width * launch->nk, threads,
                                    threads * sizeof(double)};
    default:
        break;
    }
    const size_t per_column = sizeof(double) * kernel->scratch_arrays * launch->nk;
    launch->width = kernel->shape == TF_SLABS && !call->by_column ? 32 : TF_GPU_BLOCK;
    while (launch->width > 1 && launch->width * per_column > scratch_limit)
        launch->width /= 2;
    return (struct tf_gpu_plan){tf_divide_up(launch->ni, launch->width) * launch->nj, threads,
                                launch->width * per_column};
}
