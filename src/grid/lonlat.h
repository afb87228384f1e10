/* Grids of meridians and parallels. */
#ifndef TF_GRID_LONLAT_H
#define TF_GRID_LONLAT_H

#include "grid/grid.h"

#define TF_SPHERE_RADIUS 6.37122e6 /* [m], as in the standard tests of the atmosphere */

/* In degrees, ascending. */
struct tf_line {
    int count;
    double *centres, *edges; /* the second has one more */
};

struct tf_lonlat {
    struct tf_line lon, lat;
    bool periodic;
    bool even;         /* whether the columns are equally wide */
    bool south, north; /* whether the rows reach those poles */
};

/* Equal cells over the whole sphere. */
struct tf_lonlat tf_lonlat_sphere(struct tf_pool *pool, int nx, int ny);

/* Cells round two or more ascending points a side. Edges lie midway, and on a pole that is within a
 * step. A row of points on a pole stands for the wedges that meet there. */
struct tf_lonlat tf_lonlat_around(struct tf_pool *pool, const double *lon, int nx,
                                  const double *lat, int ny);

/* The mean width of its cells. */
static inline double tf_line_step(const struct tf_line *line)
{
    return (line->edges[line->count] - line->edges[0]) / line->count;
}

/* The four centres round a place, as indices of a map, and their bilinear weights. Beyond the last
 * centres, those hold. */
struct tf_corners {
    int points[4];
    double weights[4];
};
struct tf_corners tf_lonlat_corners(const struct tf_lonlat *lonlat, double lon, double lat);

/* Refuses cells that miss over a tenth of a grid's columns, or of its `wet` ones. */
int tf_lonlat_cover(const struct tf_lonlat *lonlat, const struct tf_grid *grid, bool wet,
                    struct tf_error *err);

/* Allocates a grid of nz levels, and sets its positions and sizes. The levels are left to the
 * caller.
 */
void tf_grid_lonlat(struct tf_grid *grid, struct tf_pool *pool, const struct tf_lonlat *lonlat,
                    int nz, double radius);

#endif
