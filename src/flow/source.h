/* Where a flow comes from: records of transports, and perhaps of diffusivities. */
#ifndef TF_FLOW_SOURCE_H
#define TF_FLOW_SOURCE_H

#include "grid/grid.h"
#include "io/calendar.h"

/* What a flow is opened for. A diagnosis takes whatever thickness, temperature and salinity there
 * are, and no diffusivities. */
enum tf_purpose { TF_FOR_STEPPING, TF_WITH_HYDROGRAPHY, TF_FOR_DIAGNOSIS };

struct tf_flow_record {
    struct tf_layers transports[2]; /* through east and north faces */
    bool velocities[2]; /* whether those are per area, and still lack their faces' sizes */
    struct tf_layers thickness[2]; /* of those faces; without `read`, the grid's */
    struct tf_layers lateral[2], vertical;
    struct tf_layers hydrography[2]; /* temperature and salinity */
    /* Whole maps, or NULL: how much thicker each column is than the grid's, and the transports down
     * through its open ends. */
    const double *ground, *top, *bottom;
};

struct tf_flow_source {
    int records;
    bool dated; /* whether it has a calendar and the times below */
    enum tf_calendar calendar;
    const double *times;
    double begin, end; /* of what the records stand for */
    bool bounded;      /* whether those come from time bounds */

    bool has_lateral, has_vertical, has_hydrography;
    enum tf_rank lateral_rank, vertical_rank;
    struct tf_layers
        steady_vertical;  /* where the records have none; or {0}, for the case's constant */
    bool even_transports; /* whether they are profiles */
    const char *description;

    /* The record can be read until the pool is released. */
    int (*open)(const void *self, int record, struct tf_pool *pool, struct tf_flow_record *out,
                struct tf_error *err);
    /* A record's map `ground` alone, on a grid that moves. */
    int (*read_ground)(const void *self, int record, double *map, struct tf_error *err);
    const void *self;
};

#endif
