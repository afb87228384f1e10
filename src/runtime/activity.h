/* What the workers have done, by the clock. */
#ifndef TF_RUNTIME_ACTIVITY_H
#define TF_RUNTIME_ACTIVITY_H

#include "runtime/task.h"

/* What this rank's tasks of a kernel have taken, once they have all ended. */
struct tf_kernel_time {
    double tasks, seconds;
};
struct tf_kernel_time tf_kernel_time(const struct tf_runtime *runtime, enum tf_kernel_id kernel);

struct tf_toil {
    int rank;
    const char *kind, *name;
    double tasks, seconds;
};

struct tf_activity {
    struct tf_toil *workers; /* of all ranks */
    int count;
    double bytes_moved; /* between the memories of a rank */
};

/* Both are collective, and wait for all tasks. The second tells of the time since the first. */
void tf_activity_begin(const struct tf_runtime *runtime);
struct tf_activity tf_activity_so_far(const struct tf_runtime *runtime, struct tf_pool *pool);

#endif
