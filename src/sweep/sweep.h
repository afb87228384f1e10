/* A scheduling experiment: one case, run again and again under every combination of a plan. */
#ifndef TF_SWEEP_SWEEP_H
#define TF_SWEEP_SWEEP_H

#include "sweep/row.h"

#include <stdatomic.h>

struct tf_sweep;

struct tf_sweep_request {
    struct tf_plan plan;
    const char *program; /* tileflow itself */
    const char *case_path, *case_name;
    struct tf_choices passed; /* options for every run, each one word */
    const char *out;
    bool overwrite;
    const atomic_int *stop; /* becomes nonzero to ask for an early end */

    /* Called after each run. Round 0 is the calibration. Without a sample, the run has failed. */
    void (*progress)(void *observer, const struct tf_sweep *sweep, const struct tf_row *row,
                     int round, const struct tf_sample *sample);
    void *observer;
};

struct tf_sweep {
    const struct tf_sweep_request *request;
    struct tf_row *rows;
    int count;
    bool begun; /* whether the input has passed, and the folder holds this sweep */
};

/* A run that fails is only a row. The sweep fails if checksums differ, if no run succeeds, or if it
 * is stopped; its rows and files then hold what there is. */
int tf_sweep(struct tf_sweep *sweep, struct tf_pool *pool, const struct tf_sweep_request *request,
             struct tf_error *err);

#endif
