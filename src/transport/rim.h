/* The open sides of a grid: the outer fields there, and the state of codelets/sides.h. */
#ifndef TF_TRANSPORT_RIM_H
#define TF_TRANSPORT_RIM_H

#include "runtime/field.h"
#include "transport/tracer.h"

struct tf_rim {
    const struct tf_field *q;
    const struct tf_tracer *tracers;
    struct tf_block **state, **outer; /* by tile */
    struct tf_pool tables;            /* holds the second */
    struct tf_outer_records *records; /* by tracer */
    bool changes;                     /* whether an outer field does, in time */
};

void tf_rim_new(struct tf_rim *rim, struct tf_pool *pool, const struct tf_field *q,
                const struct tf_tracer *tracers);

/* A bit for each side of a tile that is open. */
int tf_rim_sides(const struct tf_tiling *tiling, int tile);

/* Makes the tables of the outer fields for a step between these times of the calendar. */
int tf_rim_advance(struct tf_rim *rim, double from, double until, struct tf_error *err);

/* The whole grid's rim has its west, east, south and north sides in a row, for each level. */
long tf_rim_length(const struct tf_grid *grid);

/* Collective. One RIM_ component of a tracer, for every rank. */
void tf_rim_gather(const struct tf_rim *rim, int tracer, int which, double *values);
void tf_rim_scatter(const struct tf_rim *rim, int tracer, int which, double *values);

/* Collective. The amount that has come in so far. */
double tf_rim_gain(const struct tf_rim *rim, int tracer);

#endif
