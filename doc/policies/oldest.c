/* A scheduling policy to start from: one queue, from which a worker takes the oldest urgent task,
 * or else the oldest whose data it has, or else the oldest.
 *
 *     cc -shared -fPIC $(pkg-config --cflags starpu-1.4) oldest.c -o oldest.so
 *     STARPU_SCHED_LIB=$PWD/oldest.so tileflow sweep gyre --sched oldest,tileflow,lws
 *
 * A task of tileflow's has its kernel as `name`, and a `priority` of 2 if it copies a halo, 1 if
 * its tile borders on another rank, and else 0. starpu_data_get_coordinates_array gives the first
 * column and row of a field's tile, and starpu_task_worker_expected_length asks the performance
 * models. */
#include <pthread.h>
#include <starpu.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct starpu_task_list ready;

static void begin(unsigned context)
{
    starpu_task_list_init(&ready);
    starpu_sched_ctx_set_max_priority(context, 2);
}

static void end(unsigned context)
{
    (void)context;
}

/* StarPU calls this, on any thread, once all that a task waits for has ended. Its workers poll,
 * unless it was built with --enable-blocking-drivers; then call starpu_wake_worker_relax here. */
static int push(struct starpu_task *task)
{
    pthread_mutex_lock(&lock);
    starpu_task_list_push_back(&ready, task);
    starpu_push_task_end(task); /* before any worker can take it */
    pthread_mutex_unlock(&lock);
    return 0;
}

/* Change this first. */
static int appeal(struct starpu_task *task, unsigned memory)
{
    int here = 1;
    for (unsigned n = 0; n < STARPU_TASK_GET_NBUFFERS(task); n++)
        if (STARPU_TASK_GET_MODE(task, n) & STARPU_R)
            here &= (int)starpu_data_is_on_node(STARPU_TASK_GET_HANDLE(task, n), memory);
    return 2 * task->priority + here;
}

/* Each idle worker calls this again and again. Every task can run on every worker. */
static struct starpu_task *pop(unsigned context)
{
    (void)context;
    const unsigned memory = starpu_worker_get_local_memory_node();
    struct starpu_task *best = NULL;
    pthread_mutex_lock(&lock);
    for (struct starpu_task *task = starpu_task_list_begin(&ready); task;
         task = starpu_task_list_next(task))
        if (!best || appeal(task, memory) > appeal(best, memory))
            best = task;
    if (best)
        starpu_task_list_erase(&ready, best);
    pthread_mutex_unlock(&lock);
    return best;
}

static struct starpu_sched_policy policy = {.init_sched = begin,
                                            .deinit_sched = end,
                                            .push_task = push,
                                            .pop_task = pop,
                                            .policy_name = "oldest",
                                            .policy_description = "the oldest task within reach",
                                            .worker_type = STARPU_WORKER_LIST};

/* What StarPU looks for in the library. */
struct starpu_sched_policy *starpu_get_sched_lib_policy(const char *name)
{
    return strcmp(name, policy.policy_name) == 0 ? &policy : NULL;
}

struct starpu_sched_policy **starpu_get_sched_lib_policies(void)
{
    static struct starpu_sched_policy *all[] = {&policy, NULL};
    return all;
}
