/* The parts of a report, for its own files. */
#ifndef TF_REPORT_INTERNAL_H
#define TF_REPORT_INTERNAL_H

#include "page/plots.h"
#include "report/layout.h"

#include <jansson.h>

#define TF_MOST_DRAWN 8 /* tracers, and basins */

/* Some of a file's records, evenly spread, and always with the last. */
struct tf_choice {
    int count, out_of;
    int *records;
    double *seconds; /* since the first start */
};

struct tf_report {
    struct tf_page *page;
    struct tf_pool *pool;
    const json_t *summary;
    struct tf_readback *tracers, *zonal, *stations; /* NULL where the command has none */

    const char *names[TF_MOST_DRAWN]; /* of the tracers that are drawn */
    int count;
    struct tf_map_layout map;
    struct tf_levels_layout levels, zonal_levels;
    struct tf_extent rows;
    struct tf_choice snapshots, history; /* for the slider, and of zonal.nc for charts */
    int *zonal_records;                  /* of the snapshots */
    int section_frames;                  /* all the snapshots, the last alone, or none */
};

/* report.c */
double tf_report_number(const json_t *object, const char *key); /* NaN if there is none */
struct tf_choice tf_report_choose(struct tf_pool *pool, struct tf_readback *file, double most);
void tf_report_note(const struct tf_report *report, const char *text);

/* facts.c */
void tf_report_facts(const struct tf_report *report);
void tf_report_tracer_table(const struct tf_report *report);
void tf_report_modes(const struct tf_report *report);

/* snapshots.c: chooses as many as a bounded cost allows, and draws their slider. */
void tf_report_snapshots(struct tf_report *report);

/* fields.c */
int tf_report_fields(const struct tf_report *report, const char *tracer, struct tf_error *err);
int tf_report_layers(const struct tf_report *report, struct tf_error *err);
int tf_report_layer_maps(const struct tf_report *report); /* how many that draws */

/* rows.c: what zonal.nc has along its rows. */
int tf_report_zonal_mean(const struct tf_report *report, const char *tracer, const char *title,
                         struct tf_error *err);
void tf_report_transport(const struct tf_report *report, const char *carried, const char *title);
int tf_report_circulation(const struct tf_report *report, struct tf_error *err);

/* histories.c */
void tf_report_budget(const struct tf_report *report, const char *tracer);
void tf_report_stations(const struct tf_report *report, const char *tracer);

/* timing.c */
void tf_report_timing(const struct tf_report *report);

#endif
