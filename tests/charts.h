/* Files on longitudes and latitudes for the tests, written from formulas in any layout. */
#ifndef TF_TESTS_CHARTS_H
#define TF_TESTS_CHARTS_H

#include "support.h"

struct axis {
    const char *name, *attributes;
    int count; /* 0 leaves it out */
    const double *values;
};

/* The axes x, y, z and t, and the order of their letters in each variable. */
struct layout {
    struct axis axes[4];
    const char *order;
};

/* A place in degrees, with the level and the time as the file has them. */
struct place {
    double lon, lat, level, time;
};

double *steps_from(double first, double step, int count);

/* With the usual names and units. Levels are in hPa, and times in hours since 2000. */
struct axis longitudes(double first, double step, int count);
struct axis latitudes(double first, double step, int count);
struct axis pressures(int count, const double *values);
struct axis hours(double step, int count);

/* Replaces the file by one with the layout's axes. */
void put_axes(const char *path, const struct layout *layout);

/* Adds a variable on the axes whose letters are in `axes`. */
void put_field(const char *path, const struct layout *layout, const char *axes, const char *name,
               double (*formula)(struct place), const char *attributes);

/* The last record of a variable of out/tracers.nc, with each cell's place and size. */
struct result {
    long count;
    const double *values, *volumes;
    struct place *places;
};
struct result get_result(const char *name);

#endif
