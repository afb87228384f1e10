#include "flow/flow.h"

#include "base/numbers.h"
#include "grid/region.h"

#include <math.h>

#define EMPTY (-1)
#define STREAMING_SLOTS 3 /* two in use, and one being read */

struct tf_flow_slot {
    const struct tf_flow *flow;
    int record;
    struct tf_field transports, lateral, vertical;
};

/* U = u e2u e3u, and V = v e1v e3v. */
struct through_faces {
    const struct tf_grid *grid;
    struct tf_layers velocity, thickness;
    const double *width;
    double *spare;
};

static int read_through_faces(const void *self, int k, struct tf_box window, double *map,
                              struct tf_error *err)
{
    const struct through_faces *faces = self;
    TF_TRY(tf_layers_read(&faces->velocity, faces->grid, k, window, map, err));
    TF_TRY(tf_layers_read(&faces->thickness, faces->grid, k, window, faces->spare, err));
    TF_EACH_COLUMN (column, window, faces->grid->nx)
        map[column] *= faces->width[column] * faces->spare[column];
    return TF_OK;
}

static struct tf_layers transport(const struct tf_geometry *geometry,
                                  const struct tf_flow_record *record, int axis,
                                  struct tf_pool *pool)
{
    const struct tf_grid *grid = geometry->map.tiling->grid;
    struct tf_layers layers = record->transports[axis];
    if (record->velocities[axis] && layers.rank == TF_PROFILE && grid->region) {
        double *profile = TF_NEW(pool, double, grid->nz);
        for (int k = 0; k < grid->nz; k++)
            profile[k] = layers.profile[k] * (axis == TF_X ? grid->region->dy : grid->region->dx) *
                         grid->e3t.profile[k];
        layers.profile = profile;
    } else if (record->velocities[axis]) {
        struct through_faces *faces = TF_NEW(pool, struct through_faces, 1);
        *faces = (struct through_faces){
            grid, layers,
            record->thickness[axis].read ? record->thickness[axis] : geometry->side_thickness[axis],
            axis == TF_X ? grid->e2[TF_U] : grid->e1[TF_V],
            TF_NEW(pool, double, tf_grid_columns(grid))};
        layers = (struct tf_layers){TF_VOLUME, layers.point, .read = read_through_faces, faces};
    }
    layers.mirror = TF_OPPOSITE;
    return layers;
}

static int load_record(struct tf_flow_slot *slot, struct tf_pool *pool, struct tf_error *err)
{
    const struct tf_flow *flow = slot->flow;
    struct tf_flow_record record;
    TF_TRY(flow->source->open(flow->source->self, slot->record, pool, &record, err));
    const struct tf_layers transports[] = {transport(flow->geometry, &record, TF_X, pool),
                                           transport(flow->geometry, &record, TF_Y, pool)};
    TF_TRY(tf_field_load(&slot->transports, transports, 2, err));
    if (flow->reads_lateral)
        TF_TRY(tf_field_load(&slot->lateral, record.lateral, 2, err));
    if (flow->reads_vertical)
        TF_TRY(tf_field_load(&slot->vertical, &record.vertical, 1, err));
    return TF_OK;
}

static int read_slot(void *slot, struct tf_error *err)
{
    struct tf_pool pool = {0};
    const int status = load_record(slot, &pool, err);
    tf_pool_release(&pool);
    return status;
}

static void start_reading(struct tf_flow *flow, struct tf_flow_slot *slot, int record)
{
    slot->record = record;
    flow->reading = slot;
    tf_job_start(&flow->reader, read_slot, slot);
}

static int finish_reading(struct tf_flow *flow, struct tf_error *err)
{
    struct tf_flow_slot *slot = flow->reading;
    if (!slot)
        return TF_OK;
    flow->reading = NULL;
    const struct tf_field *map = &flow->geometry->map;
    const int status = tf_agree(map->runtime->ranks, tf_job_finish(&flow->reader, err), err);
    if (status != TF_OK) {
        slot->record = EMPTY;
        return status;
    }
    if (flow->correction)
        return tf_correction_apply(flow->correction, &slot->transports, &flow->corrected_speed,
                                   err);
    if (slot->transports.rank != TF_PROFILE)
        tf_continuity_submit(flow->geometry, &slot->transports);
    return TF_OK;
}

/* The record's slot; or if it has none, one that holds neither of the records in use. */
static struct tf_flow_slot *slot_for(const struct tf_flow *flow, int record, const int in_use[2])
{
    if (flow->slot_count == flow->source->records)
        return &flow->slots[record];
    struct tf_flow_slot *spare = NULL;
    for (struct tf_flow_slot *slot = flow->slots; slot < flow->slots + flow->slot_count; slot++) {
        if (slot->record == record)
            return slot;
        if (slot->record != in_use[0] && slot->record != in_use[1])
            spare = slot;
    }
    return spare;
}

static int fetch(struct tf_flow *flow, int record, const int in_use[2],
                 const struct tf_flow_slot **found, struct tf_error *err)
{
    struct tf_flow_slot *slot = slot_for(flow, record, in_use);
    *found = slot;
    if (slot->record != record) {
        TF_TRY(finish_reading(flow, err));
        start_reading(flow, slot, record);
    }
    return slot == flow->reading ? finish_reading(flow, err) : TF_OK;
}

double tf_flow_record_time(const struct tf_flow *flow, long record)
{
    const int records = flow->source->records;
    if (records == 1 || (flow->period == 0 && record >= records))
        return record > 0 ? INFINITY : -INFINITY;
    const long within = tf_modulo(record, records), loops = (record - within) / records;
    return flow->source->times[within] + (double)loops * flow->period;
}

long tf_flow_record_at(const struct tf_flow *flow, double time)
{
    const int records = flow->source->records;
    if (records == 1)
        return 0;
    const long loops =
        flow->period > 0 ? (long)floor((time - flow->source->times[0]) / flow->period) : 0;
    long low = loops * records, high = low + records;
    while (high - low > 1) {
        const long middle = low + (high - low) / 2;
        *(tf_flow_record_time(flow, middle) <= time ? &low : &high) = middle;
    }
    return low;
}

int tf_flow_between(struct tf_flow *flow, long record, long later, double until,
                    struct tf_flow_state *state, struct tf_error *err)
{
    const int records = flow->source->records;
    const int in_use[2] = {(int)tf_modulo(record, records), (int)tf_modulo(later, records)};
    const struct tf_flow_slot *first, *second;
    TF_TRY(fetch(flow, in_use[0], in_use, &first, err));
    TF_TRY(fetch(flow, in_use[1], in_use, &second, err));

    const int next = (int)tf_modulo(later + 1, records);
    if (!flow->reading && isfinite(tf_flow_record_time(flow, later + 1)) &&
        tf_flow_record_time(flow, later) < until) {
        struct tf_flow_slot *slot = slot_for(flow, next, in_use);
        if (slot->record != next)
            start_reading(flow, slot, next);
    }
    const struct tf_geometry *g = flow->geometry;
    *state = (struct tf_flow_state){&g->map,          &g->e3t,           &g->e3u,
                                    &g->e3v,          &g->e3w,           &first->transports,
                                    &first->lateral,  &first->vertical,  &second->transports,
                                    &second->lateral, &second->vertical, .constant = records == 1};
    return TF_OK;
}

int tf_flow_at(struct tf_flow *flow, double time, double until, struct tf_flow_state *state,
               struct tf_error *err)
{
    const long record = tf_flow_record_at(flow, time);
    const double before = tf_flow_record_time(flow, record),
                 after = tf_flow_record_time(flow, record + 1);
    const bool held = time <= before || isinf(after);
    TF_TRY(tf_flow_between(flow, record, record + !held, until, state, err));
    state->weight = held ? 0 : (time - before) / (after - before);
    return TF_OK;
}

/* A constant is one field, which the first slot shares with the others. */
static int new_constant(struct tf_field *field, const struct tf_field *first, struct tf_pool *pool,
                        const struct tf_field *like, int components, double constant,
                        struct tf_error *err)
{
    if (field != first) {
        *field = *first;
        return TF_OK;
    }
    TF_TRY(tf_field_new(field, pool, like->runtime, like->tiling, "diffusivity", TF_PROFILE,
                        components, err));
    const struct tf_layers layers =
        tf_layers_constant(pool, like->tiling->grid, isnan(constant) ? 0 : constant);
    return tf_field_load(field, (struct tf_layers[]){layers, layers}, components, err);
}

static int add_slot(struct tf_flow *flow, struct tf_pool *pool, struct tf_flow_options options,
                    struct tf_error *err)
{
    const struct tf_flow_source *source = flow->source;
    const struct tf_field *map = &flow->geometry->map;
    struct tf_flow_slot *slot = &flow->slots[flow->slot_count++];
    *slot = (struct tf_flow_slot){flow, EMPTY};
    TF_TRY(tf_field_new(&slot->transports, pool, map->runtime, map->tiling, "transports",
                        source->even_transports ? TF_PROFILE : TF_VOLUME, 3, err));
    TF_TRY(flow->reads_lateral ? tf_field_new(&slot->lateral, pool, map->runtime, map->tiling,
                                              "lateral diffusivity", source->lateral_rank, 2, err)
                               : new_constant(&slot->lateral, &flow->slots->lateral, pool, map, 2,
                                              options.lateral, err));
    return flow->reads_vertical
               ? tf_field_new(&slot->vertical, pool, map->runtime, map->tiling,
                              "vertical diffusivity", source->vertical_rank, 1, err)
               : new_constant(&slot->vertical, &flow->slots->vertical, pool, map, 1,
                              options.vertical, err);
}

int tf_flow_new(struct tf_flow *flow, struct tf_pool *pool, const struct tf_geometry *geometry,
                const struct tf_flow_source *source, struct tf_flow_options options,
                struct tf_error *err)
{
    struct tf_runtime *runtime = geometry->map.runtime;
    *flow = (struct tf_flow){geometry,
                             source,
                             options.period,
                             source->has_lateral && isnan(options.lateral),
                             source->has_vertical && isnan(options.vertical),
                             .slots = TF_NEW(pool, struct tf_flow_slot, source->records)};
    if (options.correct && !source->even_transports)
        TF_TRY(tf_correction_new(&flow->correction, pool, geometry, err));
    const double before = runtime->field_bytes;
    TF_TRY(tf_agree(runtime->ranks, add_slot(flow, pool, options, err), err));

    /* Half the memory stays free, for the file cache and for whatever else the node runs. */
    double load =
        (before + source->records * (runtime->field_bytes - before)) / runtime->ranks->memory;
    tf_ranks_max(runtime->ranks, &load, 1);
    const int slots = options.period > 0 && load <= 0.5 ? source->records
                                                        : tf_min(source->records, STREAMING_SLOTS);
    int status = TF_OK;
    while (flow->slot_count < slots && status == TF_OK)
        status = add_slot(flow, pool, options, err);
    tf_pool_defer(pool, tf_job_abandon, &flow->reader);
    return tf_agree(runtime->ranks, status, err);
}
