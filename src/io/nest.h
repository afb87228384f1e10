/* A variable of another model, interpolated linearly to any place in a limited area.
 *
 * It may have time, levels, and x with y in metres or in longitude and latitude, on axes of its
 * own. Levels are heights above the ground, or altitudes where the axis or a field `altitude` says
 * so. Above and below them the nearest holds. An axis without coordinates is taken to be the box's.
 */
#ifndef TF_IO_NEST_H
#define TF_IO_NEST_H

#include "grid/region.h"
#include "io/gridded.h"

struct tf_nest {
    const struct tf_grid *grid;
    const struct tf_variable *variable; /* in the first of its files */
    enum tf_sign sign;
    int records;
    struct tf_nest_source *sources;
    bool dated;
    enum tf_calendar calendar;
    double *times;
    struct tf_nest_axes *axes;
};

/* Finds the variable's records in all the files. Values come in `units`, unless that is NULL. */
int tf_nest_open(struct tf_nest *nest, struct tf_pool *pool, const struct tf_grid *grid,
                 const struct tf_catalog *files, const char *name, const char *units,
                 enum tf_sign sign, struct tf_error *err);

struct tf_nest_record {
    const struct tf_nest *nest;
    double *values;
};

/* Reads, and checks, the part of a record that the box needs. */
int tf_nest_read(struct tf_nest_record *record, struct tf_pool *pool, const struct tf_nest *nest,
                 int number, struct tf_error *err);

/* At a point of the box, or in the first cell beyond a side. */
double tf_nest_value(const struct tf_nest_record *record, enum tf_point point, int i, int j, int k);

/* The record at or before a time, and how far the time has come towards the next. */
int tf_nest_record_at(const struct tf_nest *nest, double time, double *weight);

#endif
