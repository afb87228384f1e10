/* What a step does along each column, once the scratch holds x after the explicit fluxes: settling,
 * decay, releases, and vertical diffusion with its conditions at both ends.
 *
 * Level 0 lies at the sea's surface, or on the ground. An age is held at 0 there. The ground gives
 * alpha (value - q) / (1 + alpha d / Kz), with d the height of the first centre. */
#ifndef TF_CODELETS_PROCESSES_H
#define TF_CODELETS_PROCESSES_H

#include "step.h"

#ifdef TF_DEVICE

#define volume_of(d, s, i, k) of_column(*(s), (d)->alike, ALIKE_VOLUME, SLOT_VOLUME, i, k)

/* Towards level 0, by MUSCL, from the far end on. */
TF_DEVICE void settle(const struct convection *d, const struct flow *f, const struct slab *s,
                      struct batch b, offset t)
{
    const double drop = f->step.dt * rate(d, b.first + t, RATE_SETTLING);
    double above[TF_STRIP], fallen[TF_STRIP];
    FOR_CELLS (i, *s) {
        store(above + i, load(tracer_slot(*s, t, i, s->depth - 1)));
        store(fallen + i, splat(0));
    }
    for (offset k = s->depth - 1; k >= 0; k--)
        FOR_CELLS (i, *s) {
            TF_LOCAL double *x = tracer_slot(*s, t, i, k);
            const real q = load(x), volume = volume_of(d, s, i, k);
            const real swept = drop * at(f->map, MAP_AREA, s->i + i, s->j, 0) *
                               sample(d->density, 0, s->i + i, s->j, k);
            const real rise = half_slope(q - load(above + i), (k > 0 ? load(x - s->level) : q) - q);
            const real falling = swept * (q + (1 - swept / volume) * rise);
            store(x, q + (load(fallen + i) - falling) / volume);
            store(above + i, q);
            store(fallen + i, falling);
        }
    FOR_CELLS (i, *s)
        book(d, b.first + t, LEDGER_GROUND, s->i + i, s->j, -load(fallen + i));
}

TF_DEVICE void decay(const struct convection *d, const struct slab *s, struct batch b, offset t)
{
    const double share = rate(d, b.first + t, RATE_DECAY);
    double gain[TF_STRIP];
    FOR_CELLS (i, *s)
        store(gain + i, splat(0));
    for (offset k = 0; k < s->depth; k++)
        FOR_WET (i, *s, k) {
            TF_LOCAL double *x = tracer_slot(*s, t, i, k);
            const real lost = share * load(x);
            store(x, load(x) - lost);
            store(gain + i, load(gain + i) - lost * volume_of(d, s, i, k));
        }
    FOR_CELLS (i, *s)
        book(d, b.first + t, LEDGER_DECAY, s->i + i, s->j, load(gain + i));
}

TF_DEVICE void release(const struct convection *d, const struct slab *s, struct batch b)
{
    const int end = (int)entry(d->releases, s->j + 1);
    for (int n = (int)entry(d->releases, s->j); n < end; n += RELEASE_ENTRIES) {
        const offset t = (offset)entry(d->releases, n + RELEASE_TRACER) - b.first;
        const offset i = (offset)entry(d->releases, n + RELEASE_COLUMN) - s->i;
        const offset k = (offset)entry(d->releases, n + RELEASE_LEVEL);
        if (t >= 0 && t < b.count && i >= 0 && i < s->width)
            *tracer_slot(*s, t, i, k) +=
                entry(d->releases, n + RELEASE_SHARE) *
                entry(d->rates, (offset)entry(d->releases, n + RELEASE_AMOUNT)) /
                (s->even ? column_entry(d->alike, k, ALIKE_VOLUME) : *slot(*s, SLOT_VOLUME, i, k));
    }
}

TF_DEVICE void feed_far_end(const struct convection *d, const struct flow *f, const struct slab *s,
                            struct batch b, offset t)
{
    const double per_area = f->step.dt * rate(d, b.first + t, RATE_TOP_FLUX);
    FOR_CELLS (i, *s) {
        TF_LOCAL double *x = tracer_slot(*s, t, i, s->depth - 1);
        const real gain = per_area * at(f->map, MAP_AREA, s->i + i, s->j, 0);
        store(x, load(x) + gain / volume_of(d, s, i, s->depth - 1));
        book(d, b.first + t, LEDGER_BOUNDARY, s->i + i, s->j, gain);
    }
}

/* The first cell's solution with the ground's exchange, from the mean of the volume that it mixes
 * with. Level face 0 conducts over twice the first centre's height. */
TF_DEVICE real meet_ground(const struct convection *d, const struct flow *f, offset tracer,
                           struct face ground, real mean, real mixed, offset i, offset j)
{
    const real air = 2 * (ground.conductance + ground.mixing);
    const real soil = f->step.dt * rate(d, tracer, RATE_GROUND_SPEED) *
                      at(f->map, MAP_AREA, i, j, 0) * sample(d->density, 0, i, j, 0);
    const real coupling = soil * air / (soil + air),
               early = explicit_part(f, coupling, cell_volume(f, i, j, 0));
    const double value = rate(d, tracer, RATE_GROUND_VALUE);
    const real change =
        (early * (value - at(d->q, tracer, i, j, 0)) + (coupling - early) * (value - mean)) /
        (mixed + (coupling - early));
    book(d, tracer, LEDGER_GROUND, i, j, change * mixed);
    return mean + change;
}

/* Through the top of each column, wherever that lies. Schemes that go apart book their own. */
TF_DEVICE real top_inflow(const struct convection *d, const struct flow *f, struct face first,
                          offset tracer, offset i, offset j)
{
    if (is_apart(f))
        return splat(0);
    real inflow = level_flux(f, first, d->q, tracer, i, j, 0);
    for (offset k = 1; has_cavities(f) && any_lane(at(f->map, MAP_TOP, i, j, 0) >= (double)k); k++)
        inflow = pick(at(f->map, MAP_TOP, i, j, 0) == (double)k,
                      level_flux(f, level_face(f, i, j, k, false), d->q, tracer, i, j, k), inflow);
    return inflow;
}

/* Books what crossed level face 0, applies its conditions, and notes a column that has failed. The
 * first cell now holds a mean over its column, so it is finite only if all of the column is. */
TF_DEVICE void close_column(const struct convection *d, const struct flow *f, const struct slab *s,
                            struct batch b, offset i)
{
    const offset column = s->i + i;
    const real mixed = of_column(*s, d->alike, ALIKE_MIXED_VOLUME, SLOT_VOLUME, i, 0);
    const struct face face = level_face(f, column, s->j, 0, false);
    FOR_TRACERS (t, b.count) {
        const offset tracer = b.first + t;
        TF_POINTER_OUT ledger = place(d->ledger, tracer * LEDGER_COMPONENTS, column, s->j, 0);
        TF_LOCAL double *x = tracer_slot(*s, t, i, 0);
        const real mean = load(x);
        const bool age = rate(d, tracer, RATE_RENEWED) > 0;
        real inflow = s->even ? splat(0) : top_inflow(d, f, face, tracer, column, s->j);
        if (is_ab2(f) && !s->even)
            inflow = remember(memory_of(d, tracer), inflow,
                              ledger + LEDGER_INFLOW * d->ledger.component);
        if (age || !s->even)
            book(d, tracer, LEDGER_BOUNDARY, column, s->j,
                 age ? f->step.dt * inflow - mean * mixed : f->step.dt * inflow);
        if (age)
            store(x, splat(0));
        else if (!f->plain && rate(d, tracer, RATE_GROUND_SPEED) > 0)
            store(x, meet_ground(d, f, tracer, face, mean, mixed, column, s->j));
        TF_POINTER_OUT failed = ledger + LEDGER_FAILED * d->ledger.component;
        const mask broken = 0.0 * mean != 0;
        if (any_lane(broken))
            store(failed,
                  pick(load(failed) > 0, load(failed), keep(broken, splat(d->args.number))));
    }
}

/* Ends one process's trend with x as it is now, and begins the next one's. Ageing is a source. */
TF_DEVICE void mark_trend(const struct convection *d, const struct flow *f, const struct slab *s,
                          struct batch b, int ended, int begun)
{
    if (f->plain || s->even || !d->args.trends)
        return;
    for (offset t = 0; t < b.count; t++)
        for (offset k = 0; k < s->depth; k++)
            FOR_WET (i, *s, k) {
                TF_POINTER_OUT trends =
                    place(d->trends, (b.first + t) * d->args.trends, s->i + i, s->j, k);
                const real x = load(tracer_slot(*s, t, i, k));
                TF_POINTER_OUT next = trends + begun * d->trends.component;
                store(next, load(next) - x);
                TF_POINTER_OUT last = trends + ended * d->trends.component;
                store(last,
                      load(last) +
                          (begun == TREND_DECAY ? splat(rate(d, b.first + t, RATE_AGEING)) : x));
            }
}

TF_DEVICE void advance_columns(const struct convection *d, const struct flow *f,
                               const struct slab *s, struct batch b)
{
    mark_trend(d, f, s, b, TREND_SOURCES, TREND_DECAY);
    FOR_TRACERS (t, b.count) {
        if (!f->plain && rate(d, b.first + t, RATE_SETTLING) > 0)
            settle(d, f, s, b, t);
        if (rate(d, b.first + t, RATE_DECAY) > 0)
            decay(d, s, b, t);
        if (!f->plain && rate(d, b.first + t, RATE_TOP_FLUX) != 0)
            feed_far_end(d, f, s, b, t);
    }
    mark_trend(d, f, s, b, TREND_DECAY, TREND_SOURCES);
    release(d, s, b);
    mark_trend(d, f, s, b, TREND_SOURCES, TREND_VERTICAL);
    if (s->even) {
        mix_evenly_upward(s, d->alike);
        FOR_CELLS (i, *s)
            close_column(d, f, s, b, i);
        mix_evenly_downward(s, d->alike, d->next, b.first);
        return;
    }
    mix_upward(s, b.count);
    double levels[TF_STRIP];
    FOR_WET (i, *s, 0) {
        close_column(d, f, s, b, i);
        /* Lanes past the tile's edge must leave nothing behind. */
        store(levels + i, keep(columns_from(s->i + i) < (double)d->ni,
                               at(d->map, MAP_LEVELS, s->i + i, s->j, 0)));
    }
    mix_downward(s, b.count, levels, d->next, b.first);
}

#endif
#endif
