/* A variable on longitudes and latitudes, however its file runs through them. */
#ifndef TF_IO_CHART_H
#define TF_IO_CHART_H

#include "grid/lonlat.h"
#include "io/dataset.h"

struct tf_chart {
    struct tf_lonlat lonlat; /* ascending, and without columns that repeat others */
    int nx, ny;              /* in the file */
    double *lon, *lat;       /* as the file has them */
    int *column_of, *row_of; /* the ascending index of each of the file's */
};

int tf_chart_read(struct tf_chart *chart, struct tf_pool *pool, const struct tf_variable *variable,
                  struct tf_error *err);

/* Whether two have the same cells. */
bool tf_charts_agree(const struct tf_chart *a, const struct tf_chart *b);

/* One level, ascending. A repeated column counts by the mean of its copies. */
int tf_chart_map(const struct tf_chart *chart, const struct tf_variable *variable, int record,
                 int k, double *map, struct tf_error *err);

#endif
