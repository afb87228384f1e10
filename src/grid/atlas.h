/* The grid of files on longitudes and latitudes, with a cell round each of their points.
 *
 * Columns run east, rows north and levels down, whatever the files do. In the air a "depth" is the
 * mass above a square metre, p / g, so that thicknesses are masses per area, and volumes masses. */
#ifndef TF_GRID_ATLAS_H
#define TF_GRID_ATLAS_H

#include "grid/air.h"
#include "grid/lonlat.h"

#define TF_HECTOPASCAL (100 / TF_STANDARD_GRAVITY) /* as a depth */

struct tf_atlas {
    bool air;
    struct tf_lonlat cells;
    double
        *points[2]; /* the files' longitude of each column, ascending, and latitude of each row */

    /* The first file's own axes, and the grid's index for each of their points. */
    const double *lon, *lat;
    const int *column_of, *row_of;
    int *stored_column; /* the other way; the first, of one that is repeated */
    bool bottom_first;

    double *floor;          /* a map of depths: the ground, or where the last wet level ends */
    const double *pressure; /* the map at the ground that the grid was made from [Pa], or NULL */

    /* A map of how much of the air above the ground takes up a change of that pressure; the least
     * depth at which it begins in each row; and a map of zeros. */
    double *cushion, *highest_cushion, *unstretched;
};

/* Sets the positions and sizes, from the atlas's cells and axes. The grid keeps the atlas. */
void tf_atlas_begin(struct tf_grid *grid, struct tf_pool *pool, struct tf_atlas *atlas, int file_nx,
                    int file_ny, int nz);

/* Gives each column the levels whose centres lie above the ground, and the last all down to it. */
void tf_atlas_ground(struct tf_grid *grid, const double *pressure);

/* The rest, once the depths, the wet levels and the open sides are there. */
int tf_atlas_close(struct tf_grid *grid, struct tf_pool *pool, struct tf_error *err);

/* Whether a grid's volumes are masses of air. */
static inline bool tf_grid_is_air(const struct tf_grid *grid)
{
    return grid->atlas && grid->atlas->air;
}

static inline const char *tf_grid_measure(const struct tf_grid *grid)
{
    return tf_grid_is_air(grid) ? "kg" : "m3";
}

/* A depth in metres; or in the air in hPa, without the noise of its way there and back. */
static inline double tf_grid_shown_depth(const struct tf_grid *grid, double depth)
{
    return tf_grid_is_air(grid) ? round(depth / TF_HECTOPASCAL * 1e9) / 1e9 : depth;
}

/* Where the files have one of the grid's levels. */
static inline int tf_grid_stored_level(const struct tf_grid *grid, int k)
{
    return grid->atlas && grid->atlas->bottom_first ? grid->nz - 1 - k : k;
}

/* The cells of level k in some whole rows, with each cushion stretched by a share of itself; NULL
 * for none. */
void tf_atlas_thickness(const struct tf_grid *grid, int k, const double *stretch,
                        struct tf_box rows, double *map);

/* The column that holds a place, or -1. */
long tf_atlas_find(const struct tf_grid *grid, double lon, double lat);

/* The whole rows that the faces of a window lie between. */
struct tf_box tf_atlas_rows(const struct tf_grid *grid, struct tf_box window);

/* A map's values beyond the east or north faces of row j; at the grid's edge, its own. `spare` has
 * room for a row. */
const double *tf_atlas_beyond(const struct tf_grid *grid, enum tf_point point, const double *map,
                              int j, double *spare);

#endif
