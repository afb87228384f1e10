#include "diagnostics/stations.h"

struct tf_station_tile {
    int count, *places; /* of its cells among those of all stations */
    int entries;
    double *cells;
    struct tf_block *table, *logbook;
};

int tf_stations_new(struct tf_stations *s, struct tf_pool *pool, const struct tf_station *items,
                    int count, const struct tf_field *q, struct tf_error *err)
{
    const struct tf_tiling *tiling = q->tiling;
    *s = (struct tf_stations){items, count, q,
                              .tiles = TF_NEW(pool, struct tf_station_tile, tiling->count)};
    for (const struct tf_station *station = items; station < items + count; station++)
        for (const struct tf_share *cell = station->cells.items;
             cell < station->cells.items + station->cells.count; cell++) {
            const int tile = tf_tiling_find(tiling, cell->column);
            const struct tf_box box = tiling->tiles[tile].box;
            const long place[PROBE_ENTRIES] = {cell->column % tiling->grid->nx - box.i,
                                               cell->column / tiling->grid->nx - box.j,
                                               cell->level};
            struct tf_station_tile *own = &s->tiles[tile];
            TF_APPEND(pool, own->places, own->count, s->cells++);
            for (int n = 0; n < PROBE_ENTRIES; n++)
                TF_APPEND(pool, own->cells, own->entries, (double)place[n]);
        }
    TF_EACH_TILE (tile, tiling) {
        struct tf_station_tile *own = &s->tiles[tile];
        if (!own->count)
            continue;
        own->table = tf_table_new(pool, "stations", own->cells, own->entries);
        TF_TRY(tf_workspace_new(&own->logbook, pool, q->runtime, "logbook",
                                (long)own->count * q->components, TF_LOGBOOK_SAMPLES, err));
    }
    return TF_OK;
}

void tf_stations_sample(struct tf_stations *s, double time)
{
    TF_EACH_TILE (tile, s->q->tiling) {
        const struct tf_station_tile *own = &s->tiles[tile];
        if (own->count)
            tf_submit_probe(s->q->runtime, (struct tf_work){own->count, 1, s->q->components},
                            (struct probe_args){s->samples},
                            (union probe_blocks){.cells = own->table,
                                                 .q = s->q->blocks[tile],
                                                 .logbook = own->logbook});
    }
    s->times[s->samples++] = time;
}

/* Each cell has one owner, so the sum over the ranks is exact. */
double *tf_stations_collect(struct tf_stations *s, struct tf_pool *pool)
{
    const long rows = (long)s->samples * s->q->components;
    double *cells = TF_NEW(pool, double, rows * s->cells),
           *values = TF_NEW(pool, double, rows * s->count);
    TF_EACH_TILE (tile, s->q->tiling) {
        const struct tf_station_tile *own = &s->tiles[tile];
        if (!own->count)
            continue;
        const double *logged = tf_block_read(own->logbook);
        for (long n = 0; n < rows * own->count; n++)
            cells[n / own->count * s->cells + own->places[n % own->count]] = logged[n];
        tf_block_release(own->logbook);
    }
    for (long row = 0; row < rows; row++)
        tf_ranks_sum(s->q->runtime->ranks, cells + row * s->cells, s->cells);
    for (long n = 0; n < rows * s->count; n++) {
        const struct tf_shares shares = s->items[n % s->count].cells;
        values[n] = cells[0]; /* departures from it keep a uniform tracer exact */
        for (int cell = 1; cell < shares.count; cell++)
            values[n] += shares.items[cell].share * (cells[cell] - cells[0]);
        cells += shares.count;
    }
    s->samples = 0;
    return values;
}
