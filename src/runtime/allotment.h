/* Which share of a rank's cells each of its homes gets, and which tiles that makes. */
#ifndef TF_RUNTIME_ALLOTMENT_H
#define TF_RUNTIME_ALLOTMENT_H

#include "runtime/internal.h"
#include "runtime/portions.h"

struct tf_allotment {
    struct tf_runtime *runtime;
    const struct tf_grid *grid;
    int homes;
    double *cells_below;
    int south, rows;                          /* the rank's stripe, if the ranks take stripes */
    double column_bytes;                      /* 0 if it is not known */
    struct tf_portion portions[TF_MAX_HOMES]; /* without tiles, unless there was a rehearsal */
};

/* The homes that lead take equal shares. */
void tf_allot_evenly(struct tf_allotment *a);

/* Collective. By the rehearsal, unless that is NULL; and tells the homes whether they work. */
void tf_allot(struct tf_allotment *a, const struct tf_rehearsal *rehearsal);

/* Of a tile. Those that cannot all stay on a GPU must be small enough to take turns. */
double tf_allotment_most_cells(const struct tf_allotment *a);

/* Collective. Each rank takes a stripe of rows, and cuts it into one for each home. */
void tf_allotment_stripes(const struct tf_allotment *a, struct tf_pool *pool,
                          struct tf_tiling_request *request);

/* Equal tiles, in their order. Each home with a share gets one, if there are enough and it fits. */
void tf_allotment_deal(const struct tf_allotment *a, struct tf_tiling *tiling);

/* Refuses a tile that is larger than a GPU that may get it. */
int tf_allotment_check(const struct tf_allotment *a, const struct tf_tiling *tiling,
                       struct tf_error *err);

#endif
