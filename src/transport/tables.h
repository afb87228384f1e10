/* The tables `rates` and `releases` of codelets/step.h, and the sources' share of the budgets. */
#ifndef TF_TRANSPORT_TABLES_H
#define TF_TRANSPORT_TABLES_H

#include "runtime/task.h"
#include "transport/tracer.h"

struct tf_tables {
    struct tf_tracer *tracers;
    int count;
    bool renews;                /* whether level 0 is where ages begin */
    struct tf_block **releases; /* by tile */

    /* Replaced when its numbers change, so that no step waits for the one before. */
    struct tf_block *rates;
    struct tf_pool pool;
    double *values, *draft;
    int length;
};

void tf_tables_new(struct tf_tables *tables, struct tf_pool *pool, const struct tf_tiling *tiling,
                   struct tf_tracer *tracers, int count);

/* For a step that starts `elapsed` seconds into the run, with this volume to age. */
void tf_tables_advance(struct tf_tables *tables, double elapsed, double dt, double volume);

#endif
