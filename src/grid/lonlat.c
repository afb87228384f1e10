#include "grid/lonlat.h"

#include "base/numbers.h"

#include <math.h>

#define ROUNDING 0.05 /* of a step: what stored coordinates may be off by */

static struct tf_line even_line(struct tf_pool *pool, int count, double first_edge, double span)
{
    const struct tf_line line = {count, TF_NEW(pool, double, count),
                                 TF_NEW(pool, double, count + 1)};
    for (int n = 0; n <= count; n++)
        line.edges[n] = first_edge + span * n / count;
    for (int n = 0; n < count; n++)
        line.centres[n] = first_edge + span * (n + 0.5) / count;
    return line;
}

struct tf_lonlat tf_lonlat_sphere(struct tf_pool *pool, int nx, int ny)
{
    return (struct tf_lonlat){
        even_line(pool, nx, 0, 360), even_line(pool, ny, -90, 180), true, true, true, true};
}

static struct tf_line line_around(struct tf_pool *pool, const double *points, int count)
{
    const struct tf_line line = even_line(pool, count, 0, 0);
    memcpy(line.centres, points, count * sizeof *points);
    for (int n = 1; n < count; n++)
        line.edges[n] = 0.5 * (points[n - 1] + points[n]);
    line.edges[0] = 2 * points[0] - line.edges[1];
    line.edges[count] = 2 * points[count - 1] - line.edges[count - 1];
    return line;
}

static bool reach_pole(const struct tf_line *lat, int row, int edge, double pole)
{
    const double step = lat->edges[row + 1] - lat->edges[row], gap = fabs(pole - lat->centres[row]);
    if (gap > (1 - ROUNDING) * step)
        return false;
    lat->edges[edge] = pole;
    if (gap < ROUNDING * step)
        lat->centres[row] = 0.5 * (lat->edges[row] + lat->edges[row + 1]);
    return true;
}

struct tf_lonlat tf_lonlat_around(struct tf_pool *pool, const double *lon, int nx,
                                  const double *lat, int ny)
{
    struct tf_lonlat g = {line_around(pool, lon, nx), line_around(pool, lat, ny), .even = true};
    g.south = reach_pole(&g.lat, 0, 0, -90);
    g.north = reach_pole(&g.lat, ny - 1, ny, 90);
    const double gap = lon[0] + 360 - lon[nx - 1];
    g.periodic = gap < 1.5 * fmax(lon[1] - lon[0], lon[nx - 1] - lon[nx - 2]);
    const double step = g.periodic ? 360.0 / nx : (lon[nx - 1] - lon[0]) / (nx - 1);
    for (int i = 0; i < nx; i++)
        g.even &= fabs(lon[i] - lon[0] - i * step) < ROUNDING * step;
    if (g.even) {
        g.lon = even_line(pool, nx, lon[0] - 0.5 * step, nx * step);
    } else if (g.periodic) {
        g.lon.edges[0] = lon[0] - 0.5 * gap;
        g.lon.edges[nx] = g.lon.edges[0] + 360;
    }
    return g;
}

/* The same longitude, within half a turn of the line's middle. */
static double turned(const struct tf_line *line, double lon)
{
    const double middle = 0.5 * (line->centres[0] + line->centres[line->count - 1]);
    return lon - 360 * round((lon - middle) / 360);
}

struct tf_corners tf_lonlat_corners(const struct tf_lonlat *lonlat, double lon, double lat)
{
    const int nx = lonlat->lon.count;
    const double west = lonlat->lon.centres[0], east = lonlat->lon.centres[nx - 1];
    lon = turned(&lonlat->lon, lon);
    struct tf_between x = tf_find_between(lonlat->lon.centres, 1, nx, lon);
    if (lonlat->periodic && (lon < west || lon > east))
        x = (struct tf_between){nx - 1, 0,
                                (lon + (lon < west ? 360 : 0) - east) / (west + 360 - east)};
    const struct tf_between y = tf_find_between(lonlat->lat.centres, 1, lonlat->lat.count, lat);
    return (struct tf_corners){{y.first * nx + x.first, y.first * nx + x.second,
                                y.second * nx + x.first, y.second * nx + x.second},
                               {(1 - y.weight) * (1 - x.weight), (1 - y.weight) * x.weight,
                                y.weight * (1 - x.weight), y.weight * x.weight}};
}

static bool holds(const struct tf_line *line, double x)
{
    return x >= line->edges[0] && x <= line->edges[line->count];
}

int tf_lonlat_cover(const struct tf_lonlat *lonlat, const struct tf_grid *grid, bool wet,
                    struct tf_error *err)
{
    const struct tf_line *lon = &lonlat->lon, *lat = &lonlat->lat;
    long counted = 0, missed = 0, example = 0;
    for (long column = 0; column < tf_grid_columns(grid); column++) {
        if (wet && !grid->levels[TF_T][column])
            continue;
        counted++;
        if (holds(lat, grid->lat[column]) &&
            (lonlat->periodic || holds(lon, turned(lon, grid->lon[column]))))
            continue;
        missed++;
        example = column;
    }
    if (10 * missed <= counted)
        return TF_OK;
    return tf_fail(err, TF_EINPUT,
                   "it spans the longitudes %g to %g and the latitudes %g to %g, which leaves out "
                   "%ld%% of the grid, as at lon %.4g, lat %.4g; give a file that covers the grid",
                   lon->edges[0], lon->edges[lon->count], lat->edges[0], lat->edges[lat->count],
                   100 * missed / counted, grid->lon[example], grid->lat[example]);
}

/* To the next centre; at the end of a line, to the last centre's mirror image. */
static double stride(const struct tf_line *line, int n, bool periodic)
{
    if (n + 1 < line->count)
        return line->centres[n + 1] - line->centres[n];
    return periodic ? line->centres[0] + 360 - line->centres[n]
                    : 2 * (line->edges[n + 1] - line->centres[n]);
}

/* A cell's width is its exact area over its height. */
void tf_grid_lonlat(struct tf_grid *grid, struct tf_pool *pool, const struct tf_lonlat *lonlat,
                    int nz, double radius)
{
    const struct tf_line *lon = &lonlat->lon, *lat = &lonlat->lat;
    *grid = (struct tf_grid){lon->count, lat->count, nz, .periodic_x = lonlat->periodic};
    grid->stored = tf_grid_box(grid);
    tf_grid_allocate(grid, pool);
    const double degree = radius * TF_DEGREE,
                 even_width = (lon->edges[grid->nx] - lon->edges[0]) / grid->nx;
    for (long j = 0, column = 0; j < grid->ny; j++) {
        const double south = lat->edges[j] * TF_DEGREE, north = lat->edges[j + 1] * TF_DEGREE;
        const double mean_cosine = (sin(north) - sin(south)) / (north - south);
        const double centre_cosine = cos(lat->centres[j] * TF_DEGREE), north_cosine = cos(north);
        for (int i = 0; i < grid->nx; i++, column++) {
            const double width = lonlat->even ? even_width : lon->edges[i + 1] - lon->edges[i];
            grid->lon[column] = lon->centres[i];
            grid->lat[column] = lat->centres[j];
            grid->e1[TF_T][column] = degree * width * mean_cosine;
            grid->e1[TF_U][column] =
                degree * (lonlat->even ? width : stride(lon, i, lonlat->periodic)) * centre_cosine;
            grid->e1[TF_V][column] = degree * width * north_cosine;
            grid->e2[TF_T][column] = grid->e2[TF_U][column] = radius * (north - south);
            grid->e2[TF_V][column] = degree * stride(lat, (int)j, false);
        }
    }
}
