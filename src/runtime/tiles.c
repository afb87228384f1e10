/* Which tiles suit the workers, and where they live. */
#include "base/numbers.h"
#include "runtime/internal.h"
#include "runtime/rehearsal.h"

#include <math.h>

#define BYTES_PER_CELL 64 /* that a step of two tracers moves */
#define TILES_PER_CORE 4
#define MAX_CELLS (1L << 25) /* of a tile */
#define BAND_CELLS 32000     /* below which a band's tasks cost more than its arithmetic */
#define BAND_ROWS 24         /* below which its overlap with its neighbours does */
#define USABLE 0.9           /* of a GPU's memory; the rest is for edges, sums and the solver */
#define TILES_PER_MEMORY 4   /* where they must take turns in it */

/* A GPU wants few, large tiles. A core wants several, so that it never waits for a halo, and so
 * does a rank, to compute while its halos travel and to even out the land. But each tile costs
 * three tasks a step, so none is smaller than a core's cache, nor than four where a core has
 * several. */
long tf_tiles_wanted(const struct tf_runtime *runtime, const struct tf_grid *grid,
                     struct tf_workers own, double cells)
{
    const int workers = own.cpus + own.gpus;
    const bool uneven =
        (double)tf_grid_wet_cells(grid) < 0.9 * (double)tf_grid_columns(grid) * grid->nz;
    /* A box has no land, so among cores alone it has nothing to even out. */
    const bool balanced = workers == 1 || !own.cpus || (grid->region && !own.gpus);
    double wanted = balanced ? workers : TILES_PER_CORE * workers;
    if (runtime->ranks->count > 1)
        wanted = fmax(wanted, own.cpus && uneven ? 8 : 4);
    const double caches = cells * BYTES_PER_CELL / (double)runtime->machine.cache;
    const double affordable =
        caches < workers ? floor(caches) : workers * fmax(1, floor(caches / 4 / workers));
    return (long)fmax(1, fmin(wanted, affordable));
}

/* This rank's. */
struct plan {
    struct tf_runtime *runtime;
    const struct tf_grid *grid;
    int homes;
    double *cells_below;
    int south, rows;     /* its stripe, if the ranks take stripes */
    double column_bytes; /* 0 if it is not known */
    struct tf_portion portions[TF_MAX_HOMES];
};

/* How many padded columns a home can hold. */
static double capacity(const struct plan *p, int home)
{
    return USABLE * p->runtime->engine->homes[home].memory / p->column_bytes;
}

static int rows_that_fit(const struct plan *p, int home, long tiles)
{
    const double row = tf_padded_columns(p->grid->nx, 1) - tf_padded_columns(p->grid->nx, 0);
    const double halos = (double)tiles * tf_padded_columns(p->grid->nx, 0);
    return (int)fmax(0, fmin((capacity(p, home) - halos) / row, p->grid->ny));
}

/* The row at which a share of the cells from `south` to `north` ends. */
static int row_after(const struct plan *p, int south, int north, double share)
{
    const double *below = p->cells_below,
                 wanted = below[south] + share * (below[north] - below[south]);
    int row = south;
    while (row < north && 0.5 * (below[row] + below[row + 1]) < wanted)
        row++;
    return share < 1 ? row : north;
}

/* Workers that were asked for by number get tiles, unless the cores' would only be in the way. */
static enum tf_insistence insistence_of(const struct tf_runtime_options *options)
{
    return options->gpus > 0 && options->cpus > 0 && options->tile_ni > 0 ? TF_ALL_HOMES
           : options->gpus > 1                                            ? TF_ALL_GPUS
                                                                          : TF_ANY_HOMES;
}

static bool rehearse(struct plan *p, const struct tf_rehearsal *rehearsal)
{
    const struct tf_runtime *runtime = p->runtime;
    const struct tf_grid *grid = p->grid;
    const double ranks = runtime->ranks->count, wet = p->cells_below[grid->ny] / ranks,
                 cells = (double)tf_grid_columns(grid) * grid->nz / ranks;
    struct tf_pace paces[TF_MAX_HOMES];
    for (int n = 0; n < p->homes; n++) {
        const struct tf_home *home = &runtime->engine->homes[n];
        struct tf_pace *pace = &paces[n];
        *pace = (struct tf_pace){home->cores ? home->workers : 0,
                                 .most_tiles = (long)(2 * cells / TF_REHEARSED_CELLS)};
        pace->tiles =
            tf_tiles_wanted(runtime, grid, (struct tf_workers){pace->cores, !pace->cores}, cells);
        const int rows = rows_that_fit(p, n, (long)fmax((double)pace->tiles, cells / MAX_CELLS));
        pace->room = rows >= p->rows ? INFINITY : (double)rows / p->rows;
        if (rows == 0)
            pace->whole = 1; /* it will get nothing anyway */
        else if (!tf_rehearsal_time(rehearsal, runtime, grid, n, tf_min(rows, tf_max(p->rows, 1)),
                                    wet, pace))
            return false;
    }
    tf_apportion(paces, p->homes, insistence_of(&runtime->options), p->portions);
    return true;
}

/* Those that lead take equal shares. */
static void share_evenly(struct plan *p)
{
    const struct tf_engine *engine = p->runtime->engine;
    int leading = 0;
    for (int n = 0; n < p->homes; n++)
        leading += tf_home_leads(engine, n);
    for (int n = 0; n < p->homes; n++)
        p->portions[n].share = engine->homing ? tf_home_leads(engine, n) / (double)leading : n == 0;
}

static void make_plan(struct plan *p, const struct tf_rehearsal *rehearsal)
{
    struct tf_runtime *runtime = p->runtime;
    struct tf_engine *engine = runtime->engine;
    const struct tf_ranks *ranks = runtime->ranks;
    p->south = row_after(p, 0, p->grid->ny, (double)ranks->rank / ranks->count);
    p->rows = row_after(p, 0, p->grid->ny, (ranks->rank + 1.0) / ranks->count) - p->south;
    share_evenly(p);
    if (rehearsal && !engine->homes[0].cores) {
        const bool tracing = engine->tracing;
        tf_trace_switch(runtime, false);
        p->column_bytes = tf_rehearsal_weigh(rehearsal, runtime, p->grid);
        if (engine->homing && p->homes > 1)
            rehearse(p, rehearsal);
        tf_activity_forget(engine);
        tf_trace_switch(runtime, tracing);
    }
    tf_tags_agree(runtime);
    for (int n = 0; n < p->homes && engine->homing; n++) {
        engine->homes[n].works = p->portions[n].share > 0;
        engine->homes[n].roomy =
            p->homes > 1 && capacity(p, n) >= 2 * tf_padded_columns(p->grid->nx, p->rows);
    }
}

static struct tf_workers workers_with_tiles(const struct tf_engine *engine)
{
    struct tf_workers own = {0};
    for (const struct tf_home *home = engine->homes; home < engine->homes + engine->home_count;
         home++)
        if (home->works)
            *(home->cores ? &own.cpus : &own.gpus) += home->cores ? home->workers : 1;
    return own;
}

/* Each rank takes a stripe of rows, and cuts it into one for each home. */
static void ask_for_stripes(const struct plan *p, struct tf_pool *pool,
                            struct tf_tiling_request *request)
{
    const struct tf_ranks *ranks = p->runtime->ranks;
    const struct tf_home *homes = p->runtime->engine->homes;
    const int count = ranks->count * TF_MAX_HOMES, north = p->south + p->rows;
    struct entry {
        double rows, tiles, max_ni;
    } *all = TF_NEW(pool, struct entry, count), *own = all + (long)ranks->rank * TF_MAX_HOMES;
    double left = 0;
    for (int n = 0; n < p->homes; n++)
        left += p->portions[n].share;
    for (int n = 0, row = p->south; n < p->homes; n++) {
        const struct tf_portion portion = p->portions[n];
        if (portion.share == 0)
            continue;
        const bool last = portion.share > left - 1e-9;
        const int rows = last ? north - row
                              : tf_min(row_after(p, row, north, portion.share / left) - row,
                                       rows_that_fit(p, n, portion.tiles));
        own[n] = (struct entry){rows, (double)portion.tiles,
                                homes[n].cores ? TF_CORE_TILE_WIDTH : p->grid->nx};
        row += rows;
        left -= portion.share;
    }
    tf_ranks_sum(ranks, (double *)all, count * (int)(sizeof *all / sizeof(double)));
    struct tf_stripe *stripes = TF_NEW(pool, struct tf_stripe, count);
    for (int n = 0; n < count; n++)
        stripes[n] = (struct tf_stripe){(int)all[n].rows, (long)all[n].tiles, (int)all[n].max_ni,
                                        n / TF_MAX_HOMES, n % TF_MAX_HOMES};
    request->stripes = stripes;
    request->stripe_count = count;
}

/* Equal tiles, in their order. Each home with a share gets one, if there are enough and it fits. */
static void deal_to_homes(const struct plan *p, struct tf_tiling *tiling)
{
    int order[TF_MAX_HOMES] = {0}, count = 0, at = 0, held = 0, left = tiling->own_count;
    for (int n = 0; n < p->homes; n++)
        if (p->portions[n].share > 0)
            order[count++] = n;
    double all = 0, before = 0, until = p->portions[order[0]].share, columns = 0;
    TF_EACH_TILE (n, tiling)
        all += (double)tiling->tiles[n].wet_cells;
    TF_EACH_TILE (n, tiling) {
        struct tf_tile *tile = &tiling->tiles[n];
        const double size = tf_padded_columns(tile->box.ni, tile->box.nj),
                     middle = (before + 0.5 * (double)tile->wet_cells) / all;
        while (at + 1 < count && (columns + size > capacity(p, order[at]) ||
                                  (held ? middle > until || left < count - at
                                        : middle > until && left < count - at))) {
            until += p->portions[order[++at]].share;
            columns = held = 0;
        }
        tile->home = order[at];
        columns += size;
        before += (double)tile->wet_cells;
        held++;
        left--;
    }
}

/* StarPU would wait for ever for room. */
static int check_fit(const struct plan *p, const struct tf_tiling *tiling, struct tf_error *err)
{
    const struct tf_engine *engine = p->runtime->engine;
    TF_EACH_TILE (n, tiling)
        for (int home = 0; home < p->homes; home++) {
            const struct tf_tile *tile = &tiling->tiles[n];
            const double bytes = p->column_bytes * tf_padded_columns(tile->box.ni, tile->box.nj);
            if ((tile->home == home || !engine->homing) && bytes > engine->homes[home].memory)
                return tf_fail(err, TF_EINPUT,
                               "a tile of %d x %d takes %.1f MB, and the GPU has %.1f MB; give a "
                               "smaller --tile, or leave the workers and tiles to tileflow",
                               tile->box.ni, tile->box.nj, 1e-6 * bytes,
                               1e-6 * engine->homes[home].memory);
        }
    return TF_OK;
}

/* Tiles that cannot all stay on a GPU must be small enough to take turns. */
static double most_cells(const struct plan *p)
{
    double most = MAX_CELLS;
    for (int n = 0; n < p->homes; n++) {
        const double share = p->runtime->engine->homing ? p->portions[n].share : 1;
        if (share * p->rows > rows_that_fit(p, n, 1) + 1)
            most = fmin(most, fmax(capacity(p, n) / TILES_PER_MEMORY, 1) * p->grid->nz);
    }
    return most;
}

int tf_runtime_tile(struct tf_runtime *runtime, struct tf_pool *pool, const struct tf_grid *grid,
                    const struct tf_rehearsal *rehearsal, struct tf_tiling *tiling,
                    struct tf_error *err)
{
    const struct tf_ranks *ranks = runtime->ranks;
    struct plan p = {runtime, grid, runtime->engine->home_count, tf_cells_below(pool, grid)};
    make_plan(&p, rehearsal);
    const struct tf_workers own = workers_with_tiles(runtime->engine);
    const double cells = (double)tf_grid_columns(grid) * grid->nz / ranks->count;
    double tiles = (double)tf_tiles_wanted(runtime, grid, own, cells);
    tf_ranks_sum(ranks, &tiles, 1);
    enum { GPUS, MIXED, UNPLANNED, LESS_CELLS };
    double any[] = {[GPUS] = own.gpus,
                    [MIXED] = own.gpus + (own.cpus > 0) > 1,
                    [UNPLANNED] = p.rows < (ranks->count > 1 ? BAND_ROWS : 1),
                    [LESS_CELLS] = -most_cells(&p)};
    for (int n = 0; n < p.homes; n++)
        any[UNPLANNED] += p.portions[n].share > 0 && !p.portions[n].tiles;
    tf_ranks_max(ranks, any, TF_COUNT(any));

    struct tf_tiling_request request = {.ni = runtime->options.tile_ni,
                                        .nj = runtime->options.tile_nj,
                                        .tiles = (long)tiles,
                                        .max_ni = any[GPUS] > 0 ? grid->nx : TF_CORE_TILE_WIDTH,
                                        .max_cells = (long)-any[LESS_CELLS],
                                        .ranks = ranks->count,
                                        .rank = ranks->rank};
    if (request.ni == TF_ONE_TILE)
        request = (struct tf_tiling_request){.tiles = ranks->count,
                                             .max_ni = grid->nx,
                                             .max_cells = 1L << 30,
                                             .ranks = ranks->count,
                                             .rank = ranks->rank};
    else if (!request.ni && any[MIXED] > 0 && any[UNPLANNED] == 0)
        ask_for_stripes(&p, pool, &request);
    request.whole_rows = grid->circled;
    TF_TRY(tf_tiling_make(tiling, pool, grid, request, err));
    if (!request.stripe_count)
        deal_to_homes(&p, tiling);
    tf_homes_settle(runtime->engine, tiling);
    return tf_agree(runtime->ranks, check_fit(&p, tiling, err), err);
}

int tf_runtime_bands(struct tf_runtime *runtime, struct tf_pool *pool, const struct tf_grid *grid,
                     int grids, struct tf_tiling *tiling, struct tf_error *err)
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
    TF_TRY(tf_tiling_make(tiling, pool, grid, request, err));
    struct plan p = {runtime, grid, runtime->engine->home_count};
    share_evenly(&p);
    deal_to_homes(&p, tiling);
    tf_homes_settle(runtime->engine, tiling);
    return TF_OK;
}
