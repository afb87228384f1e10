/* A variable's records through all its files, placed in a run's calendar. */
#ifndef TF_IO_TIMELINE_H
#define TF_IO_TIMELINE_H

#include "base/numbers.h"
#include "io/dataset.h"

struct tf_moment {
    const struct tf_variable *variable;
    int record;
    double time, begin, end; /* the last two are its bounds, or the time again */
    struct tf_season season;
};

struct tf_timeline {
    enum tf_calendar calendar;
    struct tf_moment *moments; /* in order; within the year, if they repeat */
    int count;
    bool yearly; /* whether they are a climatology */
};

/* Some file must have a variable of that name. */
int tf_timeline_read(struct tf_timeline *timeline, struct tf_pool *pool,
                     const struct tf_catalog *files, const char *name, enum tf_calendar calendar,
                     struct tf_error *err);

/* Refuses times beyond records that neither repeat nor stand alone. */
int tf_timeline_cover(const struct tf_timeline *timeline, double from, double until,
                      struct tf_error *err);

/* The moments round a time. */
struct tf_between tf_timeline_at(const struct tf_timeline *timeline, double time);

#endif
