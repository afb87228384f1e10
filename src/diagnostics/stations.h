/* Time series at a few places. Tasks note the values in a logbook, which is read only when full. */
#ifndef TF_DIAGNOSTICS_STATIONS_H
#define TF_DIAGNOSTICS_STATIONS_H

#include "grid/region.h"
#include "runtime/field.h"

#define TF_MAX_STATIONS 10000
#define TF_LOGBOOK_SAMPLES 512

struct tf_station {
    struct tf_shares cells;
};

struct tf_stations {
    const struct tf_station *items;
    int count;
    const struct tf_field *q;
    int cells, samples; /* of all stations; in the logbook */
    double times[TF_LOGBOOK_SAMPLES];
    struct tf_station_tile *tiles;
};

int tf_stations_new(struct tf_stations *stations, struct tf_pool *pool,
                    const struct tf_station *items, int count, const struct tf_field *q,
                    struct tf_error *err);

/* The logbook must have room. */
void tf_stations_sample(struct tf_stations *stations, double time);

/* Collective. The logbook's values, by sample, tracer and station. It is then empty. */
double *tf_stations_collect(struct tf_stations *stations, struct tf_pool *pool);

#endif
