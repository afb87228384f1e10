#include "runtime/field.h"

#include "base/numbers.h"
#include "runtime/internal.h"

#include <limits.h>
#include <math.h>

/* Like points of the fields that a kernel streams would all fall in one set of a cache, whose ways
 * are multiples of this long. So each large component starts this much further on than the last. */
#define WAY 512L
#define STAGGER (3 * WAY + 7L * TF_WIDEST)

static int levels_of(const struct tf_field *field)
{
    return field->rank == TF_MAP ? 1 : field->tiling->grid->nz;
}

/* Rows start on cache lines. The gap after a row holds its east halo and the next row's west halo,
 * and lets SIMD lanes run past the end. A spare row at each end lets a stencil do so from the halo.
 * Returns the block's length. */
static long lay_out(const struct tf_field *field, struct tf_box box, struct tf_layout *layout)
{
    const long nk = levels_of(field);
    if (field->rank == TF_PROFILE) {
        *layout = (struct tf_layout){.component = nk * TF_WIDEST, .level = TF_WIDEST};
        return layout->component * field->components;
    }
    const long pitch = tf_round_up(box.ni, TF_WIDEST) + TF_WIDEST;
    *layout = (struct tf_layout){.origin = TF_WIDEST + pitch * nk * (TF_HALO + 1),
                                 .component = pitch * nk * (box.nj + 2L * TF_HALO),
                                 .row = (int)(pitch * nk),
                                 .level = field->rank == TF_MAP ? 0 : (int)pitch,
                                 .column_mask = -1};
    const bool staggered = layout->component >= 128 * WAY;
    const long start = staggered ? field->runtime->components * STAGGER % (16 * WAY) : 0;
    if (staggered)
        layout->component = tf_round_up(layout->component, 16 * WAY) + STAGGER;
    layout->origin += start;
    const long length =
        start + layout->component * field->components + 2L * layout->row + 3L * TF_WIDEST;
    return staggered ? tf_round_up(length, 16 * WAY) : length;
}

int tf_field_new(struct tf_field *field, struct tf_pool *pool, struct tf_runtime *runtime,
                 const struct tf_tiling *tiling, const char *name, enum tf_rank rank,
                 int components, struct tf_error *err)
{
    *field = (struct tf_field){
        runtime, tiling, rank, components, TF_NEW(pool, struct tf_block *, tiling->count), name};
    struct tf_block *blocks = TF_NEW(pool, struct tf_block, tiling->own_count);
    size_t *lengths = TF_NEW(pool, size_t, tiling->own_count);
    for (int n = 0; n < tiling->own_count; n++) {
        field->blocks[tiling->own[n]] = &blocks[n];
        lengths[n] = lay_out(field, tiling->tiles[tiling->own[n]].box, &blocks[n].layout);
        if (blocks[n].layout.component > INT_MAX)
            return tf_fail(err, TF_EINPUT,
                           "a tile may hold 2^31 cells at most; give a smaller --tile");
    }
    runtime->components += rank == TF_VOLUME ? components : 0;
    TF_TRY(tf_blocks_reserve(blocks, lengths, tiling->own_count, pool, runtime, name, true, err));
    TF_EACH_TILE (tile, tiling)
        tf_block_settle(field->blocks[tile], runtime, tiling, tile);
    return TF_OK;
}

void tf_submit_everywhere(enum tf_kernel_id kernel, struct tf_work work, const void *args,
                          const struct tf_field *const fields[])
{
    const struct tf_tiling *tiling = fields[0]->tiling;
    TF_EACH_TILE (tile, tiling) {
        struct tf_block *blocks[TF_MAX_BUFFERS];
        for (int n = 0; n < tf_kernels[kernel].buffers; n++)
            blocks[n] = fields[n] && fields[n]->blocks ? fields[n]->blocks[tile] : NULL;
        work.ni = tiling->tiles[tile].box.ni;
        work.nj = tiling->tiles[tile].box.nj;
        work.nk = tiling->grid->nz;
        tf_submit(fields[0]->runtime, kernel, work, args, blocks);
    }
}

void tf_field_bring_home(const struct tf_field *field)
{
    TF_EACH_TILE (tile, field->tiling) {
        tf_block_acquire(field->blocks[tile], STARPU_RW);
        tf_block_release(field->blocks[tile]);
    }
}

/* The field's blocks in host memory, by tile. */
static double **acquire(const struct tf_field *field, struct tf_pool *pool,
                        enum starpu_data_access_mode mode)
{
    double **memory = TF_NEW(pool, double *, field->tiling->count);
    TF_EACH_TILE (tile, field->tiling)
        memory[tile] =
            tf_block_acquire(field->blocks[tile], mode) + field->blocks[tile]->layout.origin;
    return memory;
}

static void give_back(const struct tf_field *field)
{
    TF_EACH_TILE (tile, field->tiling)
        tf_block_release(field->blocks[tile]);
}

/* One level of one component of one tile. */
struct level {
    double *values;
    long row;
    struct tf_box box;
};

static struct level level_of(const struct tf_field *field, double **memory, int tile, int component,
                             int k)
{
    const struct tf_layout *layout = &field->blocks[tile]->layout;
    return (struct level){memory[tile] + component * layout->component + (long)k * layout->level,
                          layout->row, field->tiling->tiles[tile].box};
}

struct scatter {
    const struct tf_grid *grid;
    const struct tf_layers *layers;
    const double *map;
    struct tf_wet wet;
    struct level to;
};

static void scatter_from_afar(const struct scatter *s, int i, int j)
{
    bool mirrored;
    const bool ends = s->layers->beyond || s->layers->mirror == TF_NOTHING;
    const long column =
        (ends ? tf_grid_source : tf_grid_onward)(s->grid, s->layers->point, i, j, &mirrored);
    double value =
        column < 0 && s->layers->beyond ? s->layers->beyond(s->layers->self, i, j) : s->layers->dry;
    const enum tf_mirror mirror = mirrored ? s->layers->mirror : TF_SAME;
    if (column >= 0 && mirror != TF_NOTHING && tf_is_wet(s->wet, column))
        value = mirror == TF_OPPOSITE ? -s->map[column] : s->map[column];
    s->to.values[(j - s->to.box.j) * s->to.row + (i - s->to.box.i)] = value;
}

/* Within the grid, and below any fold, a point is its own source. */
static void scatter(const struct scatter *s)
{
    const struct tf_grid *grid = s->grid;
    const struct tf_box box = s->to.box;
    const struct tf_wet wet = s->wet;
    const double dry = s->layers->dry;
    const int west = box.i - TF_HALO, east = box.i + box.ni + TF_HALO;
    for (int j = box.j - TF_HALO; j < box.j + box.nj + TF_HALO; j++) {
        const bool plain = j >= 0 && j < grid->ny - (grid->fold != TF_FOLD_NONE);
        const int first = plain ? tf_max(west, 0) : east,
                  end = plain ? tf_min(east, grid->nx) : east;
        const long start = (long)j * grid->nx;
        const double *map = s->map;
        double *row = s->to.values + (j - box.j) * s->to.row;
#pragma omp simd
        for (int i = first; i < end; i++) {
            const double value = map[start + i];
            row[i - box.i] = tf_is_wet(wet, start + i) ? value : dry;
        }
        for (int i = west; i < first; i++)
            scatter_from_afar(s, i, j);
        for (int i = end; i < east; i++)
            scatter_from_afar(s, i, j);
    }
}

static int load_level(const struct tf_field *field, double **memory, const struct tf_layers *layers,
                      int component, int k, double *map, struct tf_error *err)
{
    const struct tf_tiling *tiling = field->tiling;
    if (field->rank != TF_PROFILE)
        TF_TRY(tf_layers_read(layers, tiling->grid, k, tiling->window, map, err));
    TF_EACH_TILE (tile, tiling) {
        struct scatter s = {tiling->grid, layers, map,
                            isnan(layers->dry) ? tf_grid_everywhere(tiling->grid)
                            : field->rank == TF_MAP
                                ? tf_grid_wet_columns(tiling->grid, layers->point)
                                : tf_grid_wet(tiling->grid, layers->point, k),
                            level_of(field, memory, tile, component, k)};
        if (field->rank != TF_PROFILE)
            scatter(&s);
        else
            for (int lane = 0; lane < TF_WIDEST; lane++)
                s.to.values[lane] = layers->profile[k];
    }
    return TF_OK;
}

int tf_field_load(const struct tf_field *field, const struct tf_layers layers[], int count,
                  struct tf_error *err)
{
    struct tf_pool pool = {0};
    double *map = TF_NEW(&pool, double, tf_grid_columns(field->tiling->grid));
    double **memory = acquire(field, &pool, STARPU_W);
    int status = TF_OK;
    for (int c = 0; c < count && field->tiling->own_count; c++)
        for (int k = 0; k < levels_of(field) && status == TF_OK; k++)
            status = load_level(field, memory, &layers[c], c, k, map, err);
    give_back(field);
    tf_pool_release(&pool);
    return status;
}

void tf_field_load_maps(const struct tf_field *field, const double *maps)
{
    const struct tf_grid *grid = field->tiling->grid;
    struct tf_pool pool = {0};
    struct tf_layers *layers = TF_NEW(&pool, struct tf_layers, field->components);
    for (long c = 0; c < field->components; c++)
        layers[c] =
            tf_layers_of_maps(&pool, grid, maps + c * levels_of(field) * tf_grid_columns(grid));
    tf_field_load(field, layers, field->components, NULL); /* which cannot fail */
    tf_pool_release(&pool);
}

/* Ranks send rank 0 their tiles' rows, one after another in the order of the tiles. */
struct gather {
    int *counts, *starts, *next; /* by rank */
    double *rows, *map;
};

static struct gather plan_gather(const struct tf_field *field, struct tf_pool *pool)
{
    const struct tf_tiling *tiling = field->tiling;
    const int ranks = field->runtime->ranks->count;
    struct gather g = {TF_NEW(pool, int, ranks), TF_NEW(pool, int, ranks + 1),
                       TF_NEW(pool, int, ranks)};
    for (int tile = 0; tile < tiling->count; tile++)
        if (tiling->tiles[tile].rank > 0)
            g.counts[tiling->tiles[tile].rank] +=
                tiling->tiles[tile].box.ni * tiling->tiles[tile].box.nj;
    for (int rank = 0; rank < ranks; rank++)
        g.starts[rank + 1] = g.starts[rank] + g.counts[rank];
    g.rows = TF_NEW(pool, double, tiling->rank ? g.counts[tiling->rank] : g.starts[ranks]);
    g.map = TF_NEW(pool, double, tiling->rank ? 0 : tf_grid_columns(tiling->grid));
    return g;
}

static void copy_rows(struct tf_box box, double *to, long to_row, const double *from, long from_row)
{
    for (long j = 0; j < box.nj; j++)
        if (from_row)
            memcpy(to + j * to_row, from + j * from_row, box.ni * sizeof *to);
        else /* a profile */
            for (int i = 0; i < box.ni; i++)
                to[j * to_row + i] = *from;
}

static void gather_level(const struct tf_field *field, double **memory, int component, int k,
                         const struct gather *g)
{
    const struct tf_tiling *tiling = field->tiling;
    const struct tf_ranks *ranks = field->runtime->ranks;
    const long nx = tiling->grid->nx;
    double *packed = g->rows;
    TF_EACH_TILE (tile, tiling) {
        const struct level from = level_of(field, memory, tile, component, k);
        if (ranks->rank == 0) {
            copy_rows(from.box, g->map + from.box.j * nx + from.box.i, nx, from.values, from.row);
        } else {
            copy_rows(from.box, packed, from.box.ni, from.values, from.row);
            packed += (long)from.box.ni * from.box.nj;
        }
    }
    if (ranks->count == 1)
        return;
    MPI_Gatherv(ranks->rank ? g->rows : MPI_IN_PLACE, g->counts[ranks->rank], MPI_DOUBLE, g->rows,
                g->counts, g->starts, MPI_DOUBLE, 0, ranks->channels->results);
    memcpy(g->next, g->starts, ranks->count * sizeof *g->next);
    for (int tile = 0; tile < tiling->count && ranks->rank == 0; tile++) {
        const struct tf_box box = tiling->tiles[tile].box;
        const int owner = tiling->tiles[tile].rank;
        if (owner == 0)
            continue;
        copy_rows(box, g->map + box.j * nx + box.i, nx, g->rows + g->next[owner], box.ni);
        g->next[owner] += box.ni * box.nj;
    }
}

int tf_field_export(const struct tf_field *field, tf_map_sink *sink, void *context,
                    struct tf_error *err)
{
    struct tf_pool pool = {0};
    const struct gather g = plan_gather(field, &pool);
    double **memory = acquire(field, &pool, STARPU_R);
    int status = TF_OK;
    for (int c = 0; c < field->components; c++)
        for (int k = 0; k < levels_of(field); k++) {
            gather_level(field, memory, c, k, &g); /* after a failure too: the others are sending */
            if (field->tiling->rank == 0 && status == TF_OK)
                status = sink(context, c, k, g.map, err);
        }
    give_back(field);
    tf_pool_release(&pool);
    return status;
}

void tf_field_share(const struct tf_field *field, int component, double *map)
{
    const struct tf_grid *grid = field->tiling->grid;
    struct tf_pool pool = {0};
    double **memory = acquire(field, &pool, STARPU_R);
    memset(map, 0, tf_grid_columns(grid) * sizeof *map);
    TF_EACH_TILE (tile, field->tiling) {
        const struct level from = level_of(field, memory, tile, component, 0);
        copy_rows(from.box, map + (long)from.box.j * grid->nx + from.box.i, grid->nx, from.values,
                  from.row);
    }
    give_back(field);
    tf_pool_release(&pool);
    tf_ranks_sum(field->runtime->ranks, map, (int)tf_grid_columns(grid));
}

uint64_t tf_field_checksum(const struct tf_field *field, int component)
{
    const struct tf_grid *grid = field->tiling->grid;
    struct tf_pool pool = {0};
    double **memory = acquire(field, &pool, STARPU_R);
    uint64_t sum = 0;
    TF_EACH_TILE (tile, field->tiling)
        for (int k = 0; k < levels_of(field); k++) {
            const struct level from = level_of(field, memory, tile, component, k);
            const struct tf_wet wet = field->rank == TF_MAP ? tf_grid_wet_columns(grid, TF_T)
                                                            : tf_grid_wet(grid, TF_T, k);
            for (long j = 0; j < from.box.nj; j++)
                for (long i = 0, column = (from.box.j + j) * grid->nx + from.box.i; i < from.box.ni;
                     i++, column++)
                    if (tf_is_wet(wet, column))
                        sum += tf_hash_at(k * tf_grid_columns(grid) + column,
                                          from.values[j * from.row + i] + 0.0);
        }
    give_back(field);
    tf_pool_release(&pool);
    if (field->runtime->ranks->count > 1)
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM,
                      field->runtime->ranks->channels->control);
    return sum;
}

struct tf_extreme tf_field_extreme(const struct tf_field *field, int component, bool largest)
{
    const struct tf_grid *grid = field->tiling->grid;
    const double sign = largest ? -1 : 1;
    struct tf_pool pool = {0};
    double **memory = acquire(field, &pool, STARPU_R);
    double least = INFINITY, first = INFINITY;
    TF_EACH_TILE (tile, field->tiling) {
        const struct level map = level_of(field, memory, tile, component, 0);
        TF_EACH_COLUMN (column, map.box, grid->nx) {
            const double value = map.values[(column / grid->nx - map.box.j) * map.row +
                                            column % grid->nx - map.box.i];
            if (value > 0 && grid->levels[TF_T][column] &&
                (sign * value < least || (sign * value == least && (double)column < first))) {
                least = sign * value;
                first = (double)column;
            }
        }
    }
    give_back(field);
    tf_pool_release(&pool);

    double best = -least;
    tf_ranks_max(field->runtime->ranks, &best, 1);
    double column = -least == best ? -first : -INFINITY;
    tf_ranks_max(field->runtime->ranks, &column, 1);
    return isinf(column) ? (struct tf_extreme){0, -1}
                         : (struct tf_extreme){fabs(best), (long)-column};
}
