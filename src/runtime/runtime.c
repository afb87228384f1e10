#include "runtime/runtime.h"

#include "base/numbers.h"
#include "runtime/internal.h"

#include <math.h>
#include <sched.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_POLICY "lws"

static const char *policy_names(struct tf_pool *pool)
{
    const char *names = NULL;
    for (struct starpu_sched_policy **p = starpu_sched_get_predefined_policies(); *p; p++)
        names = names ? tf_format(pool, "%s, %s", names, (*p)->policy_name) : (*p)->policy_name;
    return names;
}

/* StarPU would only warn, and run another policy. */
static int choose_policy(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err)
{
    if (runtime->options.scheduler)
        setenv("STARPU_SCHED", runtime->options.scheduler, 1);
    const char *asked = getenv("STARPU_SCHED"), *name = asked ? asked : DEFAULT_POLICY;
    runtime->scheduler = tf_format(pool, "%s", name);
    for (struct starpu_sched_policy **p = starpu_sched_get_predefined_policies(); *p; p++)
        if (strcmp((*p)->policy_name, name) == 0)
            return TF_OK;
    if (getenv("STARPU_SCHED_LIB"))
        return TF_OK;
    return tf_fail(err, TF_EINPUT, "%s: unknown scheduling policy '%s'; choose one of %s",
                   runtime->options.scheduler ? "--sched" : "STARPU_SCHED", name,
                   policy_names(pool));
}

/* Ranks on a node take its devices in turn. */
static void deal_devices(unsigned ids[], int wanted, const struct tf_devices *devices,
                         const struct tf_ranks *ranks)
{
    for (int n = 0; n < wanted; n++)
        ids[n] = devices->ids[(ranks->node_rank * wanted + n) % devices->count];
}

static int choose_gpus(struct starpu_conf *conf, const struct tf_runtime *runtime,
                       struct tf_error *err)
{
    const struct tf_runtime_options *options = &runtime->options;
    const char *api = options->gpu_api;
    if (api && strcmp(api, "cuda") != 0 && strcmp(api, "opencl") != 0)
        return tf_fail(err, TF_EINPUT, "--gpu-api: '%s' is neither cuda nor opencl", api);
    int wanted = options->gpus;
    if (wanted == TF_DEFAULT && api)
        wanted = 1;
    if (wanted == TF_DEFAULT && (conf->ncuda > 0 || conf->nopencl > 0)) {
        conf->ncuda = tf_max(conf->ncuda, 0); /* STARPU_NCUDA or STARPU_NOPENCL has decided */
        conf->nopencl = tf_max(conf->nopencl, 0);
        return TF_OK;
    }
    const bool may_cuda = wanted > 0 || conf->ncuda != 0,
               may_opencl = wanted > 0 || conf->nopencl != 0;
    conf->ncuda = conf->nopencl = 0;
    if (wanted == 0 || (wanted == TF_DEFAULT && conf->ncpus > 0))
        return TF_OK;

    const bool cuda = api ? strcmp(api, "cuda") == 0 : may_cuda && tf_cuda_devices().count > 0;
    if (!cuda && !may_opencl)
        return TF_OK;
    const struct tf_devices devices =
        cuda ? tf_cuda_devices() : tf_opencl_devices(wanted == TF_DEFAULT);
    if (wanted > devices.count)
        return tf_fail(err, TF_EINPUT,
                       "--gpus %d: found %d %s; 'tileflow info' lists what there is", wanted,
                       devices.count,
                       !api   ? "GPUs"
                       : cuda ? "CUDA devices"
                              : "OpenCL devices");
    if (wanted == TF_DEFAULT)
        wanted = tf_min(devices.count, 1);
    if (cuda) {
        conf->ncuda = wanted;
        conf->use_explicit_workers_cuda_gpuid = 1;
        deal_devices(conf->workers_cuda_gpuid, wanted, &devices, runtime->ranks);
    } else if (wanted > 0) {
        conf->nopencl = wanted;
        conf->use_explicit_workers_opencl_gpuid = 1;
        deal_devices(conf->workers_opencl_gpuid, wanted, &devices, runtime->ranks);
    }
    return TF_OK;
}

/* Stock policies lose more by moving tiles than the cores add, so a GPU works alone by default. */
static int choose_workers(struct starpu_conf *conf, const struct tf_runtime *runtime,
                          struct tf_error *err)
{
    if (runtime->options.cpus != TF_DEFAULT)
        conf->ncpus = runtime->options.cpus;
    if (conf->ncpus > STARPU_MAXCPUS)
        return tf_fail(err, TF_EINPUT, "--cpus %d: this StarPU was built for at most %d",
                       conf->ncpus, STARPU_MAXCPUS);
    TF_TRY(choose_gpus(conf, runtime, err));
    const int gpus = tf_max(conf->ncuda, 0) + tf_max(conf->nopencl, 0);
    if (conf->ncpus < 0)
        conf->ncpus =
            gpus ? 0
                 : tf_min(runtime->machine.cores - tf_max(conf->reserve_ncpus, 0), STARPU_MAXCPUS);
    if (conf->ncpus + gpus <= 0)
        return tf_fail(err, TF_EINPUT, "no workers: give --cpus or --gpus a number above 0");
    if (runtime->machine.crowded || conf->ncpus + gpus > runtime->machine.cores)
        setenv("STARPU_WORKERS_NOBIND", "1", 0);
    conf->reserve_ncpus = -1;
    conf->precedence_over_environment_variables = 1; /* starpu_conf_init has read them */
    return TF_OK;
}

/* StarPU aborts unless it can keep its performance models somewhere. */
static void find_model_folder(struct tf_pool *pool)
{
    const char *const homes[] = {getenv("XDG_CACHE_HOME"), getenv("STARPU_HOME"), getenv("HOME")};
    int n = 0;
    while (n < TF_COUNT(homes) && !homes[n])
        n++;
    if (n < TF_COUNT(homes) && (access(homes[n], W_OK) == 0 || mkdir(homes[n], 0700) == 0))
        return;
    const char *temporary = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    setenv("STARPU_PERF_MODEL_DIR", tf_format(pool, "%s/tileflow-%u", temporary, getuid()), 0);
}

/* Idle workers poll. They share cores with the threads that submit, read, write and communicate. */
static unsigned give_way(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

static void stop(void *argument)
{
    struct tf_runtime *runtime = argument;
    if (!runtime->engine->started)
        return;
    runtime->engine->started = false;
    starpu_task_wait_for_all();
    if (runtime->ranks->count > 1)
        starpu_mpi_shutdown();
    starpu_shutdown();
}

static int start_starpu(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err)
{
    setenv("STARPU_SILENT", "1", 0);
    setenv("STARPU_MPI_NOBIND", "1", 0);
    find_model_folder(pool);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    TF_TRY(tf_cpu_choose(runtime, runtime->options.simd, err));
    TF_TRY(choose_policy(runtime, pool, err));
    TF_TRY(choose_workers(&conf, runtime, err));
    TF_TRY(tf_trace_prepare(runtime, pool, err));
    conf.sched_policy_name = runtime->scheduler;
    conf.catch_signals = 0;
    conf.will_use_mpi = runtime->ranks->count > 1;
    TF_TRY(tf_agree(runtime->ranks, TF_OK, err));

    const int failure = starpu_init(&conf);
    if (failure)
        return tf_fail(err, TF_EINPUT, "StarPU did not start with these workers: %s",
                       strerror(-failure));
    TF_TRY(tf_agree(runtime->ranks, TF_OK, err));
    if (conf.will_use_mpi)
        starpu_mpi_init_comm(NULL, NULL, 0, MPI_COMM_WORLD);
    runtime->engine->started = true;
    return TF_OK;
}

static int start(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err)
{
    TF_TRY(tf_machine_share(&runtime->machine, runtime->ranks, err));
    TF_TRY(start_starpu(runtime, pool, err));
    starpu_idle_hook_register(give_way, NULL);
    starpu_iteration_push(0);
    runtime->cpus = (int)starpu_cpu_worker_get_count();
    runtime->cuda = (int)starpu_cuda_worker_get_count();
    runtime->opencl = (int)starpu_opencl_worker_get_count();
    tf_codelets_make(runtime, pool);
    tf_cpu_prepare(runtime, pool);
    tf_pool_defer(pool, stop, runtime);
    const char *policy = starpu_sched_get_sched_policy()->policy_name;
    if (strcmp(policy, runtime->scheduler) != 0)
        return tf_fail(err, TF_EINPUT, "neither StarPU nor STARPU_SCHED_LIB has the policy '%s'",
                       runtime->scheduler);
    return runtime->opencl ? tf_opencl_prepare(runtime, pool, err) : TF_OK;
}

int tf_runtime_start(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_ranks *ranks,
                     const struct tf_runtime_options *options, struct tf_error *err)
{
    *runtime = (struct tf_runtime){.ranks = ranks, .options = *options};
    runtime->engine = TF_NEW(pool, struct tf_engine, 1);
    return tf_agree(ranks, start(runtime, pool, err), err);
}

/* A GPU wants few, large tiles. A core wants several, so that it never waits for a halo, but none
 * smaller than its cache, since each costs three tasks a step. Ranks need several to even out the
 * land, and to compute while their halos travel. */
int tf_runtime_tile(const struct tf_runtime *runtime, struct tf_pool *pool,
                    const struct tf_grid *grid, struct tf_tiling *tiling, struct tf_error *err)
{
    const struct tf_ranks *ranks = runtime->ranks;
    const double cells = (double)tf_grid_columns(grid) * grid->nz, bytes_per_cell = 64;
    const double in_cache = cells * bytes_per_cell / (double)runtime->machine.cache / ranks->count;
    const int workers = runtime->cpus + runtime->cuda + runtime->opencl;
    double tiles = runtime->cpus && workers > 1 ? 4 * workers : workers;
    if (ranks->count > 1)
        tiles = fmax(tiles, runtime->cpus && (double)tf_grid_wet_cells(grid) < 0.9 * cells ? 8 : 4);
    if (in_cache < 4 * tiles)
        tiles = fmax(fmin(floor(in_cache), workers), workers * floor(in_cache / 4 / workers));
    enum { TILES, GPUS };
    double totals[] = {[TILES] = fmax(tiles, 1), [GPUS] = runtime->cuda + runtime->opencl};
    tf_ranks_sum(ranks, totals, 2);

    const bool one_each = runtime->options.tile_ni == TF_ONE_TILE;
    const struct tf_tiling_request request = {
        .ni = one_each ? 0 : runtime->options.tile_ni,
        .nj = one_each ? 0 : runtime->options.tile_nj,
        .tiles = one_each ? ranks->count : (long)totals[TILES],
        .max_ni = one_each || totals[GPUS] > 0 ? grid->nx : TF_CPU_STRIP - TF_WIDEST,
        .max_cells = one_each ? 1L << 30 : 1L << 25,
        .ranks = ranks->count,
        .rank = ranks->rank,
    };
    return tf_tiling_make(tiling, pool, grid, request, err);
}

void tf_runtime_mark_step(long step)
{
    starpu_iteration_pop();
    starpu_iteration_push((unsigned long)step);
}

void tf_engine_fail(struct tf_engine *engine, const char *what, const char *why)
{
    if (atomic_flag_test_and_set(&engine->failing))
        return;
    tf_error_set(&engine->failure, "the task '%s' failed: %s", what, why);
    engine->failed = true;
}

int tf_runtime_status(const struct tf_runtime *runtime, struct tf_error *err)
{
    if (!runtime->engine->failed)
        return TF_OK;
    *err = runtime->engine->failure;
    return TF_ERUN;
}

void tf_runtime_drain(void)
{
    starpu_task_wait_for_all();
}

struct tf_build tf_runtime_build(struct tf_pool *pool)
{
    int major, minor, release;
    starpu_get_version(&major, &minor, &release);
    struct tf_build build = {.starpu = tf_format(pool, "%d.%d.%d", major, minor, release),
                             .max_cpus = STARPU_MAXCPUS,
                             .policies = policy_names(pool),
                             .simd = tf_cpu_levels(pool)};
#ifdef TF_HAVE_CUDA
    build.max_cuda = STARPU_MAXCUDADEVS;
#endif
#ifdef TF_HAVE_OPENCL
    build.max_opencl = STARPU_MAXOPENCLDEVS;
#endif
#ifdef STARPU_USE_FXT
    build.traces = true;
#endif
    return build;
}

const char *tf_runtime_worker(struct tf_pool *pool, int worker)
{
    char name[256];
    starpu_worker_get_name(worker, name, sizeof name);
    return tf_format(pool, "%s", name);
}
