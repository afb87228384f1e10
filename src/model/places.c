#include "model/places.h"

#include "grid/atlas.h"

#include <math.h>

static int find_column(const struct tf_case_place *given, struct tf_pool *pool,
                       const struct tf_grid *grid, long *column, struct tf_error *err)
{
    const int coordinates = !isnan(given->lon) + !isnan(given->lat),
              indices = (given->i != TF_UNSET) + (given->j != TF_UNSET);
    if (coordinates + indices != 2 || indices == 1 || !isnan(given->x) || !isnan(given->y))
        return tf_fail(err, TF_EINPUT, "give either lon and lat, or i and j");
    if (given->size_x > 0 || given->size_y > 0)
        return tf_fail(err, TF_EINPUT, "a size is for a grid.box; leave it out");
    const int aloft = !isnan(given->height) + !isnan(given->pressure);
    if (tf_grid_is_air(grid) ? given->depth > 0 || aloft > 1 : aloft > 0)
        return tf_fail(err, TF_EINPUT, "the grid is of %s%s",
                       tf_grid_is_air(grid) ? "air; give a height or a pressure"
                                            : "the sea; give a depth",
                       grid->atlas ? ", or set grid.fluid" : "");
    if (indices) {
        if (given->i >= grid->stored.ni || given->j >= grid->stored.nj)
            return tf_fail(err, TF_EINPUT, "outside the mesh; i goes from 0 to %d, and j to %d",
                           grid->stored.ni - 1, grid->stored.nj - 1);
        *column = tf_grid_stored_source(grid, (int)given->i, (int)given->j);
    } else {
        if (fabs(given->lat) > 90)
            return tf_fail(err, TF_EINPUT,
                           "a latitude lies between -90 and 90; are lon and lat swapped?");
        *column = grid->atlas ? tf_atlas_find(grid, given->lon, given->lat)
                              : tf_grid_nearest(grid, given->lon, given->lat, false);
    }
    const bool dry = *column >= 0 && !grid->levels[TF_T][*column];
    const double lon = indices ? grid->lon[*column] : given->lon,
                 lat = indices ? grid->lat[*column] : given->lat;
    const bool outside =
        *column < 0 ||
        (!grid->atlas && tf_distance(lon, lat, grid->lon[*column], grid->lat[*column]) >
                             0.6 * hypot(grid->e1[TF_T][*column], grid->e2[TF_T][*column]));
    if (!dry && !outside)
        return TF_OK;
    return tf_fail(err, TF_EINPUT, "lon %g, lat %g is %s; the nearest %s is at %s", lon, lat,
                   dry ? "on land, or beyond it" : "outside the grid",
                   tf_grid_is_air(grid) ? "air" : "sea",
                   tf_grid_describe(grid, pool, tf_grid_nearest(grid, lon, lat, true)));
}

static int find_in_box(const struct tf_case_place *given, struct tf_pool *pool,
                       const struct tf_grid *grid, struct tf_shares *cells, struct tf_error *err)
{
    const struct tf_region *region = grid->region;
    const int metres = !isnan(given->x) + !isnan(given->y),
              degrees = !isnan(given->lon) + !isnan(given->lat),
              indices = (given->i != TF_UNSET) + (given->j != TF_UNSET);
    if (metres + degrees + indices != 2 || metres == 1 || degrees == 1 || given->depth > 0 ||
        !isnan(given->pressure))
        return tf_fail(err, TF_EINPUT,
                       "give x and y, or lon and lat, or i and j; and a height rather than a depth "
                       "or a pressure");
    if (degrees && isnan(region->lon))
        return tf_fail(err, TF_EINPUT,
                       "give x and y; or say where the box lies, in grid.box.lon and lat");
    double centre[2] = {indices ? tf_region_x(region, (double)given->i) : given->x,
                        indices ? tf_region_y(region, (double)given->j) : given->y};
    if (degrees)
        tf_region_project(region, given->lon, given->lat, &centre[0], &centre[1]);
    return tf_region_spread(cells, pool, grid, centre,
                            (double[]){fmax(given->size_x, 0), fmax(given->size_y, 0)},
                            fmax(given->height, 0), err);
}

/* A lone level stands for any height, and the last for all down to the ground. */
static int find_in_air(const struct tf_case_place *given, struct tf_pool *pool,
                       const struct tf_grid *grid, struct tf_share *cell, struct tf_error *err)
{
    const int levels = grid->levels[TF_T][cell->column];
    const double floor = grid->atlas->floor[cell->column],
                 ground = grid->atlas->pressure || levels < grid->nz
                              ? floor
                              : TF_STANDARD_PRESSURE / TF_STANDARD_GRAVITY;
    const double depth = !isnan(given->pressure) ? given->pressure / TF_STANDARD_GRAVITY
                         : isnan(given->height)  ? floor
                                                 : ground * tf_air_ratio(given->height);
    const double highest = fmax(grid->depth_edges[0], 0.5 * grid->depth[0]);
    if (grid->nz > 1 && (depth < highest || depth > floor * (1 + 1e-9)))
        return tf_fail(err, TF_EINPUT,
                       "%.6g hPa is %s the levels, which go from %.6g to %.6g hPa at %s; give a "
                       "height or a pressure within them, with its unit",
                       depth / TF_HECTOPASCAL, depth < highest ? "above" : "under",
                       highest / TF_HECTOPASCAL, floor / TF_HECTOPASCAL,
                       tf_grid_describe(grid, pool, cell->column));
    for (cell->level = 0; cell->level + 1 < levels && grid->depth_edges[cell->level + 1] <= depth;)
        cell->level++;
    return TF_OK;
}

/* The places go down their columns together. */
static int find_levels(const struct tf_wanted_place places[], int count, struct tf_pool *pool,
                       const struct tf_case *c, const struct tf_grid *grid, struct tf_error *err)
{
    double *map = TF_NEW(pool, double, count ? tf_grid_columns(grid) : 0),
           *reached = TF_NEW(pool, double, count);
    for (int k = 0; k < grid->nz; k++)
        for (int n = 0; n < count; n++) {
            struct tf_share *cell = places[n].cells->items;
            const long column = cell->column;
            const double depth = places[n].given->depth, top = grid->depth_edges[0];
            if (cell->level >= 0 || !tf_grid_is_wet(grid, TF_T, column, k))
                continue;
            TF_TRY(tf_layers_read(
                &grid->e3t, grid, k,
                (struct tf_box){(int)(column % grid->nx), (int)(column / grid->nx), 1, 1}, map,
                err));
            if (depth > 0 && depth < top && grid->nz > 1)
                return tf_case_fail(c, err, places[n].key,
                                    "a depth of %g m is above the levels, which begin at %.6g m",
                                    depth, top);
            const int first = grid->tops[TF_T][column];
            if (k == first)
                reached[n] = k ? grid->depth_edges[k + 1] - map[column] : top;
            if (k == first && k > 0 && depth < reached[n])
                return tf_case_fail(
                    c, err, places[n].key,
                    "a depth of %g m is in the ice, which reaches down to %.6g m at %s", depth,
                    reached[n], tf_grid_describe(grid, pool, column));
            reached[n] += map[column];
            const bool last = k == grid->levels[TF_T][column] - 1;
            if (depth < reached[n] || (last && depth <= reached[n] * (1 + 1e-6)))
                cell->level = k;
            else if (last)
                return tf_case_fail(
                    c, err, places[n].key,
                    "a depth of %g m is under the floor, which lies at %.6g m at %s", depth,
                    reached[n], tf_grid_describe(grid, pool, column));
        }
    return TF_OK;
}

int tf_places_find(const struct tf_wanted_place places[], int count, struct tf_pool *pool,
                   const struct tf_case *c, const struct tf_grid *grid, struct tf_error *err)
{
    for (const struct tf_wanted_place *p = places; p < places + count; p++) {
        *p->cells = (struct tf_shares){TF_NEW(pool, struct tf_share, 1), 1};
        *p->cells->items = (struct tf_share){.level = -1, .share = 1};
        if ((grid->region
                 ? find_in_box(p->given, pool, grid, p->cells, err)
                 : find_column(p->given, pool, grid, &p->cells->items->column, err)) != TF_OK)
            return tf_case_blame(c, err, "%s", p->key);
        if (tf_grid_is_air(grid) &&
            find_in_air(p->given, pool, grid, p->cells->items, err) != TF_OK)
            return tf_case_blame(c, err, "%s", p->key);
    }
    return grid->region ? TF_OK : find_levels(places, count, pool, c, grid, err);
}
