/* How many tiles suit the workers. */
#include "base/numbers.h"
#include "runtime/internal.h"

#include <math.h>

#define BYTES_PER_CELL 64 /* that a step of two tracers moves */
#define TILES_PER_CORE 4
#define MAX_CELLS (1L << 25) /* of a tile, so that a few fit any GPU at once */
#define BAND_CELLS 32000     /* below which a band's tasks cost more than its arithmetic */
#define BAND_ROWS 24         /* below which its overlap with its neighbours does */

/* A GPU wants few, large tiles. A core wants several, so that it never waits for a halo, and so
 * does a rank, to compute while its halos travel and to even out the land. But each tile costs
 * three tasks a step, so none is smaller than a core's cache, nor than four where a core has
 * several. */
static double own_tiles(const struct tf_runtime *runtime, const struct tf_grid *grid)
{
    const int ranks = runtime->ranks->count,
              workers = runtime->cpus + runtime->cuda + runtime->opencl;
    const double cells = (double)tf_grid_columns(grid) * grid->nz;
    const bool uneven = (double)tf_grid_wet_cells(grid) < 0.9 * cells;
    /* A box has no land, so among cores alone it has nothing to even out. */
    const bool balanced =
        workers == 1 || !runtime->cpus || (grid->region && workers == runtime->cpus);
    double wanted = balanced ? workers : TILES_PER_CORE * workers;
    if (ranks > 1)
        wanted = fmax(wanted, runtime->cpus && uneven ? 8 : 4);
    const double caches = cells / ranks * BYTES_PER_CELL / (double)runtime->machine.cache;
    const double affordable =
        caches < workers ? floor(caches) : workers * fmax(1, floor(caches / 4 / workers));
    return fmax(1, fmin(wanted, affordable));
}

int tf_runtime_tile(const struct tf_runtime *runtime, struct tf_pool *pool,
                    const struct tf_grid *grid, struct tf_tiling *tiling, struct tf_error *err)
{
    const struct tf_ranks *ranks = runtime->ranks;
    enum { TILES, GPUS };
    double totals[] = {
        [TILES] = own_tiles(runtime, grid), [GPUS] = runtime->cuda + runtime->opencl};
    tf_ranks_sum(ranks, totals, 2);
    struct tf_tiling_request request = {
        .ni = runtime->options.tile_ni,
        .nj = runtime->options.tile_nj,
        .tiles = (long)totals[TILES],
        .max_ni = totals[GPUS] > 0 ? grid->nx : TF_CPU_STRIP - TF_WIDEST,
        .max_cells = MAX_CELLS,
        .ranks = ranks->count,
        .rank = ranks->rank,
    };
    if (request.ni == TF_ONE_TILE)
        request = (struct tf_tiling_request){.tiles = ranks->count,
                                             .max_ni = grid->nx,
                                             .max_cells = 1L << 30,
                                             .ranks = ranks->count,
                                             .rank = ranks->rank};
    request.whole_rows = grid->circled;
    return tf_tiling_make(tiling, pool, grid, request, err);
}

struct tf_workers tf_runtime_workers(const struct tf_runtime *runtime)
{
    double counts[] = {runtime->cpus, runtime->cuda + runtime->opencl};
    tf_ranks_sum(runtime->ranks, counts, TF_COUNT(counts));
    return (struct tf_workers){(int)counts[0], (int)counts[1]};
}

int tf_runtime_bands(const struct tf_runtime *runtime, struct tf_pool *pool,
                     const struct tf_grid *grid, int grids, struct tf_tiling *tiling,
                     struct tf_error *err)
{
    const struct tf_ranks *ranks = runtime->ranks;
    const struct tf_workers workers = tf_runtime_workers(runtime);
    const double cells = (double)tf_grid_columns(grid) * grid->nz;
    const int wanted =
        runtime->options.tile_ni == TF_ONE_TILE ? 1 : (workers.cpus + workers.gpus) / grids;
    const int affordable = tf_min((int)(cells / BAND_CELLS), grid->ny / BAND_ROWS);
    const struct tf_tiling_request request = {
        .nj = runtime->options.tile_nj,
        .tiles = tf_max(tf_min(wanted, affordable), grids < ranks->count ? ranks->count : 1),
        .ranks = ranks->count,
        .rank = ranks->rank,
        .whole_rows = true};
    return tf_tiling_make(tiling, pool, grid, request, err);
}
