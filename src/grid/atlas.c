#include "grid/atlas.h"

#include "base/numbers.h"

/* Rows under this share of the widest are circled, if any is under the second. */
#define CIRCLED_WIDTH 0.6
#define NARROW_WIDTH 0.35

/* The wedges round points on a pole would be half as long as other cells, and empty four times as
 * fast. So they share their two rows' span evenly with the next row. */
static void widen_wedges(const struct tf_line *lat, int first)
{
    lat->edges[first + 1] = 0.5 * (lat->edges[first] + lat->edges[first + 2]);
    for (int j = first; j <= first + 1; j++)
        lat->centres[j] = 0.5 * (lat->edges[j] + lat->edges[j + 1]);
}

void tf_atlas_begin(struct tf_grid *grid, struct tf_pool *pool, struct tf_atlas *atlas, int file_nx,
                    int file_ny, int nz)
{
    const struct tf_line *lat = &atlas->cells.lat;
    double *rows = atlas->points[1] = TF_NEW(pool, double, file_ny);
    atlas->points[0] = atlas->cells.lon.centres;
    for (int j = 0; j < file_ny; j++)
        rows[atlas->row_of[j]] = atlas->lat[j];
    if (file_ny >= 4 && rows[0] != lat->centres[0])
        widen_wedges(lat, 0);
    if (file_ny >= 4 && rows[file_ny - 1] != lat->centres[file_ny - 1])
        widen_wedges(lat, file_ny - 2);

    tf_grid_lonlat(grid, pool, &atlas->cells, nz, TF_EARTH_RADIUS);
    grid->atlas = atlas;
    grid->stored = (struct tf_box){0, 0, file_nx, file_ny};
    for (int j = 0; j < grid->ny; j++)
        for (int i = file_nx - 1; i >= 0; i--) {
            const long column = (long)j * grid->nx + atlas->column_of[i];
            grid->lon[column] = atlas->lon[i];
            grid->lat[column] = rows[j];
        }
    atlas->floor = TF_NEW(pool, double, tf_grid_columns(grid));
}

void tf_atlas_ground(struct tf_grid *grid, const double *pressure)
{
    grid->atlas->pressure = pressure;
    for (long column = 0; column < tf_grid_columns(grid); column++) {
        const double floor = grid->atlas->floor[column] = pressure[column] / TF_STANDARD_GRAVITY;
        int *levels = &grid->levels[TF_T][column];
        while (*levels < grid->nz && grid->depth[*levels] < floor)
            ++*levels;
    }
}

static inline double lower_edge(const struct tf_grid *grid, long column, int k)
{
    return k + 1 == grid->levels[TF_T][column] ? grid->atlas->floor[column]
                                               : grid->depth_edges[k + 1];
}

/* A cell's share of the cushion. */
static inline double yield_of(const struct tf_grid *grid, long column, int k)
{
    const double cushion = tf_atlas_cushion(grid, column),
                 top = grid->atlas->floor[column] - cushion;
    const double inside =
        lower_edge(grid, column, k) - (top > grid->depth_edges[k] ? top : grid->depth_edges[k]);
    return inside > 0 ? inside / cushion : 0;
}

void tf_atlas_thickness(const struct tf_grid *grid, int k, const double *change, struct tf_box rows,
                        double *map)
{
    TF_EACH_COLUMN (column, rows, grid->nx)
        map[column] = lower_edge(grid, column, k) - grid->depth_edges[k] +
                      (change ? yield_of(grid, column, k) * change[column] : 0);
}

struct tf_box tf_atlas_rows(const struct tf_grid *grid, struct tf_box window)
{
    return (struct tf_box){0, window.j, grid->nx, tf_min(window.nj + 1, grid->ny - window.j)};
}

const double *tf_atlas_beyond(const struct tf_grid *grid, enum tf_point point, const double *map,
                              int j, double *spare)
{
    const long nx = grid->nx;
    if (point == TF_V)
        return map + tf_min(j + 1, grid->ny - 1) * nx;
    memcpy(spare, map + j * nx + 1, (nx - 1) * sizeof *map);
    spare[nx - 1] = map[j * nx + (grid->periodic_x ? 0 : nx - 1)];
    return spare;
}

struct thickness {
    const struct tf_grid *grid;
    enum tf_point point;
    double *cells, *spare;
};

/* A side face is as thick as the thinner of its cells. */
static int read_thickness(const void *self, int k, struct tf_box window, double *map,
                          struct tf_error *err)
{
    (void)err;
    const struct thickness *t = self;
    const long nx = t->grid->nx;
    tf_atlas_thickness(t->grid, k, NULL, tf_atlas_rows(t->grid, window), t->cells);
    for (int j = window.j; j < window.j + window.nj; j++) {
        const double *own = t->cells + j * nx,
                     *other = t->point == TF_T
                                  ? own
                                  : tf_atlas_beyond(t->grid, t->point, t->cells, j, t->spare);
        for (int i = window.i; i < window.i + window.ni; i++)
            map[j * nx + i] = own[i] < other[i] ? own[i] : other[i];
    }
    return TF_OK;
}

static int read_yield(const void *self, int k, struct tf_box window, double *map,
                      struct tf_error *err)
{
    (void)err;
    const struct tf_grid *grid = self;
    TF_EACH_COLUMN (column, window, grid->nx)
        map[column] = yield_of(grid, column, k);
    return TF_OK;
}

static void set_thicknesses(struct tf_grid *grid, struct tf_pool *pool)
{
    double *profile = TF_NEW(pool, double, grid->nz),
           *cells = TF_NEW(pool, double, tf_grid_columns(grid));
    for (int k = 0; k < grid->nz; k++)
        profile[k] = grid->depth_edges[k + 1] - grid->depth_edges[k];
    struct tf_layers *const all[] = {&grid->e3t, &grid->e3u, &grid->e3v};
    for (int point = TF_T; point <= TF_V; point++) {
        struct thickness *t = TF_NEW(pool, struct thickness, 1);
        *t = (struct thickness){grid, point, cells, TF_NEW(pool, double, grid->nx)};
        *all[point] = (struct tf_layers){grid->atlas->pressure ? TF_VOLUME : TF_PROFILE,
                                         point,
                                         .dry = 1,
                                         profile,
                                         read_thickness,
                                         t};
    }
    grid->e3w = tf_grid_spacing(grid, pool);
    if (grid->moving)
        grid->yield = (struct tf_layers){TF_VOLUME, .read = read_yield, grid};
}

static void circle_narrow_rows(struct tf_grid *grid, struct tf_pool *pool)
{
    const double *width = grid->e1[TF_T];
    double widest = 0, narrowest = INFINITY;
    for (long column = 0; column < tf_grid_columns(grid); column++) {
        const double first_in_row = width[column - column % grid->nx];
        widest = fmax(widest, first_in_row);
        narrowest = grid->levels[TF_T][column] ? fmin(narrowest, first_in_row) : narrowest;
    }
    if (narrowest >= NARROW_WIDTH * widest)
        return;
    grid->circled = TF_NEW(pool, bool, grid->ny);
    for (long j = 0; j < grid->ny; j++)
        grid->circled[j] = width[j * grid->nx] < CIRCLED_WIDTH * widest;
}

int tf_atlas_close(struct tf_grid *grid, struct tf_pool *pool, struct tf_error *err)
{
    for (long column = 0; column < tf_grid_columns(grid) && !grid->atlas->pressure; column++)
        grid->atlas->floor[column] = grid->depth_edges[grid->levels[TF_T][column]];
    set_thicknesses(grid, pool);
    circle_narrow_rows(grid, pool);
    return tf_grid_close(grid, err);
}
