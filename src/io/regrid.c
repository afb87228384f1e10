#include "io/regrid.h"

#include "base/numbers.h"
#include "io/chart.h"
#include "io/levels.h"

#include <limits.h>
#include <math.h>

#define REACH 5.0 /* [degrees] that values spread sideways, where there is a level above */
#define UNREACHED INT_MAX

struct tf_regrid {
    const struct tf_grid *grid;
    const struct tf_variable *variable;
    int record;
    struct tf_chart chart;
    struct tf_corners *corners; /* of each wet column */
    double *depths;             /* of the file's levels, from the top down */
    int levels;
    bool bottom_first;

    /* On the file's points: the last level that was read, how many steps each point is from a valid
     * one, and room to order them by that. */
    double *stored;
    int *steps, *queue;

    int done;        /* how many levels have been interpolated */
    double *maps[2]; /* the last two of them on the grid, by their parity */
};

static int find_depths(struct tf_regrid *r, struct tf_pool *pool, const char *level_units,
                       struct tf_error *err)
{
    r->levels = tf_max(r->variable->nz, 1);
    r->depths = TF_NEW(pool, double, r->levels);
    if (r->levels == 1)
        return TF_OK;
    struct tf_levels levels;
    TF_TRY(tf_levels_read(&levels, pool, r->variable, level_units, err));
    if (levels.in_air)
        return tf_fail(err, TF_EINPUT, "%s: the levels of '%s' lie in the air; give it on depths",
                       r->variable->dataset->path, r->variable->name);
    r->bottom_first = fabs(levels.values[0]) > fabs(levels.values[r->levels - 1]);
    for (int n = 0; n < r->levels; n++)
        r->depths[n] =
            tf_levels_depth(&levels, levels.values[r->bottom_first ? r->levels - 1 - n : n], false);
    return TF_OK;
}

static int find_corners(struct tf_regrid *r, struct tf_pool *pool, struct tf_error *err)
{
    const struct tf_grid *grid = r->grid;
    TF_TRY(tf_chart_read(&r->chart, pool, r->variable, err));
    const struct tf_lonlat *lonlat = &r->chart.lonlat;
    if (tf_lonlat_cover(lonlat, grid, true, err) != TF_OK)
        return tf_fail_at(err, TF_EINPUT, "%s: '%s'", r->variable->dataset->path,
                          r->variable->name);
    const long points = (long)lonlat->lon.count * lonlat->lat.count;
    r->stored = TF_NEW(pool, double, points);
    r->steps = TF_NEW(pool, int, points);
    r->queue = TF_NEW(pool, int, points);
    r->corners = TF_NEW(pool, struct tf_corners, tf_grid_columns(grid));
    for (long column = 0; column < tf_grid_columns(grid); column++)
        if (grid->levels[TF_T][column])
            r->corners[column] = tf_lonlat_corners(lonlat, grid->lon[column], grid->lat[column]);
    return TF_OK;
}

int tf_regrid_new(struct tf_regrid **result, struct tf_pool *pool, const struct tf_grid *grid,
                  const struct tf_variable *variable, int record, const char *level_units,
                  struct tf_error *err)
{
    struct tf_regrid *r = *result = TF_NEW(pool, struct tf_regrid, 1);
    *r = (struct tf_regrid){grid, variable, record};
    for (int n = 0; n < 2; n++)
        r->maps[n] = TF_NEW(pool, double, tf_grid_columns(grid));
    TF_TRY(find_depths(r, pool, level_units, err));
    return variable->nx ? find_corners(r, pool, err) : TF_OK;
}

/* The points on each side of one; at an end of the file, that one itself. */
static void find_neighbours(const struct tf_lonlat *lonlat, int point, int neighbours[4])
{
    const int nx = lonlat->lon.count, i = point % nx, across = lonlat->periodic ? nx - 1 : 0;
    neighbours[0] = i > 0 ? point - 1 : point + across;
    neighbours[1] = i < nx - 1 ? point + 1 : point - across;
    neighbours[2] = point >= nx ? point - nx : point;
    neighbours[3] = point / nx < lonlat->lat.count - 1 ? point + nx : point;
}

/* Gives each missing point within `reach` steps of a valid one the mean of its neighbours that are
 * a step nearer. */
static void spread(const struct tf_regrid *r, int reach)
{
    const struct tf_lonlat *lonlat = &r->chart.lonlat;
    int queued = 0;
    for (int point = 0; point < lonlat->lon.count * lonlat->lat.count; point++) {
        r->steps[point] = isfinite(r->stored[point]) ? 0 : UNREACHED;
        if (r->steps[point] == 0)
            r->queue[queued++] = point;
    }
    for (int next = 0; next < queued; next++) {
        const int point = r->queue[next], steps = r->steps[point];
        int neighbours[4], nearer = 0;
        double sum = 0;
        find_neighbours(lonlat, point, neighbours);
        for (int n = 0; n < 4; n++)
            if (r->steps[neighbours[n]] < steps) {
                sum += r->stored[neighbours[n]];
                nearer++;
            } else if (r->steps[neighbours[n]] == UNREACHED && steps < reach) {
                r->steps[neighbours[n]] = steps + 1;
                r->queue[queued++] = neighbours[n];
            }
        if (nearer)
            r->stored[point] = sum / nearer;
    }
}

/* Over the corners within some steps of a valid point; NaN if there are none. */
static double blend(const struct tf_regrid *r, const struct tf_corners *corners, int steps)
{
    double sum = 0, total = 0;
    for (int n = 0; n < 4; n++)
        if (r->steps[corners->points[n]] <= steps) {
            sum += corners->weights[n] * r->stored[corners->points[n]];
            total += corners->weights[n];
        }
    return total > 0 ? sum / total : NAN;
}

static int interpolate_next_level(struct tf_regrid *r, struct tf_error *err)
{
    const int level = r->done, stored_level = r->bottom_first ? r->levels - 1 - level : level;
    double *map = r->maps[level % 2], everywhere = NAN;
    const double *above = r->maps[1 - level % 2];
    int reach = UNREACHED - 1;
    if (r->corners) {
        const struct tf_line *lat = &r->chart.lonlat.lat;
        if (level > 0)
            reach = (int)fmin(ceil(REACH / tf_line_step(lat)), reach);
        TF_TRY(tf_chart_map(&r->chart, r->variable, r->record, stored_level, r->stored, err));
        spread(r, reach);
    } else {
        TF_TRY(tf_variable_read(r->variable, r->record, stored_level, (struct tf_box){0, 0, 1, 1},
                                &everywhere, 1, err));
    }
    for (long column = 0; column < tf_grid_columns(r->grid); column++) {
        if (!r->grid->levels[TF_T][column])
            continue;
        double value = r->corners ? blend(r, &r->corners[column], 0) : everywhere;
        if (isnan(value) && r->corners)
            value = blend(r, &r->corners[column], reach);
        map[column] = isnan(value) && level > 0 ? above[column] : value;
    }
    r->done++;
    return TF_OK;
}

int tf_regrid_read(struct tf_regrid *regrid, int k, struct tf_box window, double *map,
                   struct tf_error *err)
{
    const struct tf_between z =
        tf_find_between(regrid->depths, 1, regrid->levels, regrid->grid->depth[k]);
    if (z.first < regrid->done - 2)
        regrid->done = 0;
    while (regrid->done <= z.second)
        TF_TRY(interpolate_next_level(regrid, err));
    const double *upper = regrid->maps[z.first % 2], *lower = regrid->maps[z.second % 2];
    TF_EACH_COLUMN (column, window, regrid->grid->nx)
        map[column] = upper[column] + z.weight * (lower[column] - upper[column]);
    return TF_OK;
}
