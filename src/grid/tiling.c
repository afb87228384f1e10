#include "grid/tiling.h"

#include "base/numbers.h"
#include "kernel.h"

#include <math.h>
#include <stdlib.h>

/* A halo column to the east or west costs a cache line per level, and one to the north or south an
 * eighth of that; long rows also suit the SIMD units and the prefetcher. */
#define SIDE_COST 8

/* Chooses across x bands >= tiles, with the cheapest edges. */
static void choose_counts(struct tf_tiling *t, long tiles, int max_ni)
{
    const struct tf_grid *grid = t->grid;
    double least = INFINITY;
    t->across = grid->nx;
    t->bands = grid->ny;
    const int fewest = (int)tf_divide_up(grid->nx, max_ni);
    for (int across = fewest; across <= grid->nx && (across <= tiles || across == fewest);
         across++) {
        const long bands = tf_divide_up(tiles, across);
        const double edges = (double)SIDE_COST * across * grid->ny + (double)bands * grid->nx;
        const double excess = (double)(bands * across) / (double)tiles;
        const double cost = edges * pow(excess, 16);
        if (bands <= grid->ny && cost < least) {
            least = cost;
            t->across = across;
            t->bands = (int)bands;
        }
    }
}

/* Where part n of a side starts: parts of the given size, or else nearly equal ones. */
static int cut(int n, int parts, int length, int size, int alignment)
{
    if (size || n == parts)
        return (int)fmin((double)n * (size ? size : length), length);
    const int unit = length / parts >= 4 * alignment ? alignment : 1;
    return (int)((long)n * (length / unit) / parts) * unit;
}

static void make_tiles(struct tf_tiling *t, struct tf_pool *pool, int ni, int nj)
{
    const struct tf_grid *grid = t->grid;
    t->tiles = TF_NEW(pool, struct tf_tile, t->across * t->bands);
    t->lookup = TF_NEW(pool, int, t->across * t->bands);
    t->column_of = TF_NEW(pool, int, grid->nx);
    t->band_of = TF_NEW(pool, int, grid->ny);
    for (int band = 0; band < t->bands; band++)
        for (int n = 0; n < t->across; n++) {
            struct tf_tile tile = {.band = band};
            tile.box.i = cut(n, t->across, grid->nx, ni, TF_WIDEST);
            tile.box.j = cut(band, t->bands, grid->ny, nj, 1);
            tile.box.ni = cut(n + 1, t->across, grid->nx, ni, TF_WIDEST) - tile.box.i;
            tile.box.nj = cut(band + 1, t->bands, grid->ny, nj, 1) - tile.box.j;
            TF_EACH_COLUMN (column, tile.box, grid->nx) {
                tile.wet_cells += grid->levels[TF_T][column];
                t->column_of[column % grid->nx] = n;
                t->band_of[column / grid->nx] = band;
            }
            t->lookup[band * t->across + n] = tile.wet_cells ? t->count : -1;
            if (tile.wet_cells)
                t->tiles[t->count++] = tile;
        }
}

static struct tf_box joined(struct tf_box a, struct tf_box b)
{
    if (a.ni == 0)
        return b;
    const int i = tf_min(a.i, b.i), j = tf_min(a.j, b.j);
    return (struct tf_box){i, j, tf_max(a.i + a.ni, b.i + b.ni) - i,
                           tf_max(a.j + a.nj, b.j + b.nj) - j};
}

static int west_to_east(const void *a, const void *b)
{
    const struct tf_box p = (*(struct tf_tile *const *)a)->box,
                        q = (*(struct tf_tile *const *)b)->box;
    return p.i != q.i ? p.i - q.i : p.j - q.j;
}

static int south_to_north(const void *a, const void *b)
{
    const struct tf_box p = (*(struct tf_tile *const *)a)->box,
                        q = (*(struct tf_tile *const *)b)->box;
    return p.j != q.j ? p.j - q.j : p.i - q.i;
}

/* Recursive bisection across the longer side, so that each rank's tiles are compact. */
static void deal(struct tf_tile **tiles, int count, int first_rank, int ranks)
{
    struct tf_box extent = {0};
    double cells = 0;
    for (int n = 0; n < count; n++) {
        tiles[n]->rank = first_rank;
        extent = joined(extent, tiles[n]->box);
        cells += (double)tiles[n]->wet_cells;
    }
    ranks = tf_min(ranks, count);
    if (ranks <= 1)
        return;
    qsort(tiles, count, sizeof(struct tf_tile *),
          extent.ni > 2 * extent.nj ? west_to_east : south_to_north);
    const int first_ranks = ranks / 2;
    double missing = cells * first_ranks / ranks;
    int taken = 0;
    while (taken < first_ranks ||
           (count - taken > ranks - first_ranks && missing > 0.5 * (double)tiles[taken]->wet_cells))
        missing -= (double)tiles[taken++]->wet_cells;
    deal(tiles, taken, first_rank, first_ranks);
    deal(tiles + taken, count - taken, first_rank + first_ranks, ranks - first_ranks);
}

static void widen_window(void *context, int i, int j)
{
    struct tf_tiling *t = context;
    for (int point = TF_T; point <= TF_V; point++) {
        const long column = tf_grid_source(t->grid, point, i, j, NULL);
        if (column >= 0)
            t->window = joined(t->window, (struct tf_box){(int)(column % t->grid->nx),
                                                          (int)(column / t->grid->nx), 1, 1});
    }
}

static void share_out(struct tf_tiling *t, struct tf_pool *pool, int first_rank, int ranks)
{
    struct tf_tile **order = TF_NEW(pool, struct tf_tile *, t->count);
    for (int tile = 0; tile < t->count; tile++)
        order[tile] = &t->tiles[tile];
    deal(order, t->count, first_rank, ranks);
    for (int tile = 0; tile < t->count; tile++)
        if (t->tiles[tile].rank == t->rank) {
            TF_APPEND(pool, t->own, t->own_count, tile);
            t->window = joined(t->window, t->tiles[tile].box);
            tf_tiling_visit_rim(t, tile, widen_window, t);
        }
}

int tf_tiling_make(struct tf_tiling *tiling, struct tf_pool *pool, const struct tf_grid *grid,
                   struct tf_tiling_request request, struct tf_error *err)
{
    *tiling = (struct tf_tiling){.grid = grid, .rank = request.rank};
    const long fewest =
        request.max_cells ? tf_divide_up(tf_grid_columns(grid) * grid->nz, request.max_cells) : 1;
    request.tiles = fewest > request.tiles ? fewest : request.tiles;
    if (request.whole_rows) {
        request.ni = 0;
        tiling->across = 1;
        tiling->bands = (int)(request.nj ? tf_divide_up(grid->ny, request.nj)
                                         : tf_min(grid->ny, (int)request.tiles));
    } else if (request.ni) {
        tiling->across = (int)tf_divide_up(grid->nx, request.ni);
        tiling->bands = (int)tf_divide_up(grid->ny, request.nj);
    } else {
        choose_counts(tiling, request.tiles, request.max_ni);
    }
    if ((long)tiling->across * tiling->bands > TF_MAX_TILES)
        return tf_fail(err, TF_EINPUT,
                       "%d x %d tiles are past the limit of %d; give a larger --tile",
                       tiling->across, tiling->bands, TF_MAX_TILES);
    make_tiles(tiling, pool, request.ni, request.nj);
    share_out(tiling, pool, request.first_rank, request.ranks);
    return TF_OK;
}

int tf_tiling_find(const struct tf_tiling *tiling, long column)
{
    const int nx = tiling->grid->nx;
    return tiling
        ->lookup[tiling->band_of[column / nx] * tiling->across + tiling->column_of[column % nx]];
}

void tf_tiling_visit_rim(const struct tf_tiling *tiling, int tile,
                         void (*visit)(void *context, int i, int j), void *context)
{
    const struct tf_box box = tiling->tiles[tile].box;
    const int fold_row = tiling->grid->fold != TF_FOLD_NONE ? tiling->grid->ny - 1 : -1;
    for (int j = box.j - TF_HALO; j < box.j + box.nj + TF_HALO; j++) {
        const bool whole_row = j < box.j || j >= box.j + box.nj || j == fold_row;
        for (int i = box.i - TF_HALO; i < box.i + box.ni + TF_HALO; i++) {
            if (i == box.i && !whole_row)
                i += box.ni;
            visit(context, i, j);
        }
    }
}
