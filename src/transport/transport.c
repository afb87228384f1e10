#include "transport/transport.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct placed_source {
    const struct tf_source *source;
    int tracer;
};

/* A table that is replaced when its numbers change, so that no step waits for the one before. */
struct changing_table {
    struct tf_pool pool;
    struct tf_block *block;
    double *values;
    int count;
};

struct tf_tile_tables {
    struct changing_table rates, releases;
    struct placed_source *sources; /* in order of column, and then in the case's */
    int count;
};

/* Knuth's two-sum, as in the ledger. */
static void add(struct tf_tally *tally, double x)
{
    const double sum = tally->sum + x, added = sum - tally->sum;
    tally->error += (tally->sum - (sum - added)) + (x - added);
    tally->sum = sum;
}

static void release_tables(void *argument)
{
    struct tf_tile_tables *tables = argument;
    tf_pool_release(&tables->rates.pool);
    tf_pool_release(&tables->releases.pool);
}

static void update(struct changing_table *table, const char *name, const double *values, int count)
{
    if (table->block && count == table->count &&
        memcmp(values, table->values, count * sizeof *values) == 0)
        return;
    tf_pool_release(&table->pool);
    table->block = tf_table_new(&table->pool, name, values, count);
    table->values = memcpy(TF_NEW(&table->pool, double, count), values, count * sizeof *values);
    table->count = count;
}

struct emission {
    double emitted, left; /* at the step's end, after decay */
};

static struct emission emit(const struct tf_source *source, double decay, double elapsed, double dt)
{
    const double from = fmax(source->start - elapsed, 0), until = fmin(source->end - elapsed, dt);
    if (until <= from)
        return (struct emission){0, 0};
    const double lasting =
        decay > 0 ? -expm1(-decay * (until - from)) / decay * exp(-decay * (dt - until))
                  : until - from;
    return (struct emission){source->rate * (until - from), source->rate * lasting};
}

static void update_releases(struct tf_transport *t, int tile, double elapsed, double dt)
{
    struct tf_tile_tables *tables = &t->tables[tile];
    if (tables->releases.block && tables->count == 0)
        return;
    const struct tf_box box = t->q.tiling->tiles[tile].box;
    const long nx = t->q.tiling->grid->nx;
    int count = box.nj + 1, n = 0;
    for (int j = 0; j <= box.nj; j++) {
        t->releases[j] = count;
        for (; n < tables->count && tables->sources[n].source->column / nx == box.j + j; n++) {
            const struct placed_source placed = tables->sources[n];
            double *release = t->releases + count;
            release[RELEASE_TRACER] = placed.tracer;
            release[RELEASE_COLUMN] = (double)(placed.source->column % nx - box.i);
            release[RELEASE_LEVEL] = placed.source->level;
            release[RELEASE_AMOUNT] =
                emit(placed.source, t->tracers[placed.tracer].decay, elapsed, dt).left;
            count += release[RELEASE_AMOUNT] != 0 ? RELEASE_ENTRIES : 0;
        }
    }
    update(&tables->releases, "releases", t->releases, count);
}

static void draft_rates(struct tf_transport *t, double elapsed, double dt)
{
    for (int n = 0; n < t->count; n++) {
        struct tf_tracer *tracer = &t->tracers[n];
        t->rates[n * RATE_ENTRIES + RATE_AGEING] = tracer->age ? dt : 0;
        t->rates[n * RATE_ENTRIES + RATE_DECAY] = -expm1(-tracer->decay * dt);
        if (tracer->age)
            add(&tracer->source, dt * t->volume);
        for (int s = 0; s < tracer->source_count; s++) {
            const struct emission emission = emit(&tracer->sources[s], tracer->decay, elapsed, dt);
            add(&tracer->source, emission.emitted);
            add(&tracer->decayed, emission.left - emission.emitted);
        }
    }
}

void tf_transport_step(struct tf_transport *t, const struct tf_flow_state *flow, long number,
                       double elapsed, double dt)
{
    const struct tf_field q = t->q, next = t->previous;
    const struct transport_args args = {tf_flow_step(flow, dt, t->advection, t->count),
                                        (double)number};

    draft_rates(t, elapsed, dt);
    TF_EACH_TILE (tile, q.tiling) {
        struct tf_tile_tables *tables = &t->tables[tile];
        update(&tables->rates, "rates", t->rates, t->count * RATE_ENTRIES);
        update_releases(t, tile, elapsed, dt);
        struct tf_work work = tf_tile_work(q.tiling, tile);
        work.urgent = tf_exchange_sends(t->exchange, tile);
        work.variant = t->advection;
        tf_submit_transport(q.runtime, work, args,
                            (union transport_blocks){TF_FLOW_BLOCKS.rates = tables->rates.block,
                                                     .releases = tables->releases.block,
                                                     .q = q.blocks[tile], .next = next.blocks[tile],
                                                     .ledger = t->ledger.blocks[tile]});
        if (flow->eastward)
            tf_submit_remap(q.runtime, work, (struct remap_args){args.step},
                            (union remap_blocks){.map = t->map->blocks[tile],
                                                 .e3t = flow->e3t->blocks[tile],
                                                 .eastward = flow->eastward->blocks[tile],
                                                 .q = next.blocks[tile],
                                                 .rings = flow->rings[tile]});
    }
    tf_exchange_submit(t->exchange, &next);
    t->q = next;
    t->previous = q;
}

static void accumulate(const struct tf_transport *t, const struct tf_field *sum,
                       const struct tf_field *before, const struct tf_field *after, double weight,
                       bool fresh)
{
    TF_EACH_TILE (tile, sum->tiling)
        tf_submit_accumulate(sum->runtime, tf_tile_work(sum->tiling, tile),
                             (struct accumulate_args){weight, sum->components, fresh},
                             (union accumulate_blocks){.map = t->map->blocks[tile],
                                                       .before = before->blocks[tile],
                                                       .after = after->blocks[tile],
                                                       .sum = sum->blocks[tile]});
}

void tf_transport_integrate(const struct tf_transport *t, const struct tf_field *integrals,
                            double dt, bool afresh)
{
    accumulate(t, integrals, &t->previous, &t->q, 0.5 * dt, afresh);
}

void tf_transport_copy(const struct tf_transport *t, const struct tf_field *from,
                       const struct tf_field *to)
{
    accumulate(t, to, from, from, 0.5, true);
}

static int by_column(const void *a, const void *b)
{
    const struct placed_source *first = a, *second = b;
    if (first->source->column != second->source->column)
        return first->source->column < second->source->column ? -1 : 1;
    if (first->tracer != second->tracer)
        return first->tracer - second->tracer;
    return first->source < second->source ? -1 : 1;
}

static void place_sources(struct tf_transport *t, struct tf_pool *pool)
{
    const struct tf_tiling *tiling = t->q.tiling;
    long entries = tiling->grid->ny + 1;
    t->tables = TF_NEW(pool, struct tf_tile_tables, tiling->count);
    for (int n = 0; n < t->count; n++)
        for (int s = 0; s < t->tracers[n].source_count; s++, entries += RELEASE_ENTRIES) {
            const struct tf_source *source = &t->tracers[n].sources[s];
            struct tf_tile_tables *tables = &t->tables[tf_tiling_find(tiling, source->column)];
            TF_APPEND(pool, tables->sources, tables->count, ((struct placed_source){source, n}));
        }
    t->rates = TF_NEW(pool, double, t->count *RATE_ENTRIES);
    t->releases = TF_NEW(pool, double, entries);
    TF_EACH_TILE (tile, tiling) {
        struct tf_tile_tables *tables = &t->tables[tile];
        if (tables->count)
            qsort(tables->sources, tables->count, sizeof *tables->sources, by_column);
        tf_pool_defer(pool, release_tables, tables);
    }
}

int tf_transport_new(struct tf_transport *t, struct tf_pool *pool,
                     const struct tf_geometry *geometry, struct tf_tracer *tracers, int count,
                     enum tf_advection advection, struct tf_error *err)
{
    struct tf_runtime *runtime = geometry->map.runtime;
    const struct tf_tiling *tiling = geometry->map.tiling;
    *t = (struct tf_transport){tracers, count, advection, &geometry->map};
    TF_TRY(tf_field_new(&t->q, pool, runtime, tiling, "tracers", TF_VOLUME, count, err));
    TF_TRY(tf_field_new(&t->previous, pool, runtime, tiling, "tracers", TF_VOLUME, count, err));
    TF_TRY(tf_field_new(&t->ledger, pool, runtime, tiling, "ledger", TF_MAP,
                        count * LEDGER_COMPONENTS, err));
    t->exchange = tf_exchange_new(pool, &t->q);
    place_sources(t, pool);
    return TF_OK;
}

static double booked(const struct tf_sums *ledger, int tracer, int account)
{
    const int component = tracer * LEDGER_COMPONENTS + account;
    return tf_sums_value(ledger, component, TF_ALL, 0) +
           tf_sums_value(ledger, component + 1, TF_ALL, 0);
}

struct tf_budget tf_transport_budget(const struct tf_transport *t, int n,
                                     const struct tf_sums *ledger, double final)
{
    const struct tf_tracer *tracer = &t->tracers[n];
    const double source = tracer->source.sum + tracer->source.error;
    const double decay =
        booked(ledger, n, LEDGER_DECAY) + (tracer->decayed.sum + tracer->decayed.error);
    const double boundary = booked(ledger, n, LEDGER_BOUNDARY), scale = tracer->scale;
    return (struct tf_budget){
        scale * tracer->initial, scale * source,
        scale * decay,           scale * boundary,
        scale * final,           scale * ((final - tracer->initial) - (source + decay + boundary))};
}
