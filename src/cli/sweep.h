/* The command `sweep`: its request, its progress and its table. */
#ifndef TF_CLI_SWEEP_H
#define TF_CLI_SWEEP_H

#include "cli/arguments.h"

int tf_sweep_command(const struct tf_ranks *ranks, struct tf_pool *pool, struct tf_arguments *a,
                     const atomic_int *stop, struct tf_error *err);

#endif
