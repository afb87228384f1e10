/* One step of every tracer, in one pass over the flow. Needs a halo of 2.
 *
 *     x = q - dt (div F + q dV/dt) / V + ageing     explicit; F is in faces.h
 *     x = x (1 - decay) + released / V
 *     next = x, diffused in the vertical            implicit; see column.h
 *
 * An age is held at 0 in the first cell, within the implicit solve. */
#ifndef TF_CODELETS_TRANSPORT_H
#define TF_CODELETS_TRANSPORT_H

#include "column.h"

/* Components of the ledger, a map for each tracer. Amounts are gains since the start; each is
 * followed by the rounding error of its running sum. */
enum {
    LEDGER_BOUNDARY = 0,
    LEDGER_DECAY = 2,
    LEDGER_FAILED = 4, /* the step at which the column stopped being finite, or 0 */
    LEDGER_COMPONENTS
};

/* The table `rates` holds these for each tracer: the age gained and the share lost in this step. */
enum { RATE_AGEING, RATE_DECAY, RATE_ENTRIES };

/* The table `releases` starts with nj + 1 positions, where each row's releases begin and the last
 * row's end. Each release holds these. */
enum { RELEASE_TRACER, RELEASE_COLUMN, RELEASE_LEVEL, RELEASE_AMOUNT, RELEASE_ENTRIES };

struct transport_args {
    struct tf_step step;
    double number; /* of the step, from 1 */
};

#define transport_BUFFERS(X)                                                                       \
    TF_FLOW_BUFFERS(X) X(IN, rates) X(IN, releases) X(IN, q) X(INOUT, next) X(INOUT, ledger)

#ifdef TF_DEVICE
TF_KERNEL_DATA(transport);

/* Tracers `first` to `first + count - 1`. */
struct batch {
    int first, count;
};

#define rate(d, tracer, which) entry((d)->rates, (tracer)*RATE_ENTRIES + (which))

/* One face's flux of each tracer. All are worked out before any is stored, which lets the compiler
 * and the core overlap them. */
struct fluxes {
    real of[TF_BATCH];
};

TF_DEVICE struct fluxes side_fluxes(const struct transport *d, const struct flow *f, struct batch b,
                                    int axis, offset i, offset j, offset k, bool clear)
{
    const struct face face = side_face(f, axis, i, j, k, clear);
    struct fluxes flux;
    FOR_TRACERS (t, b.count)
        flux.of[t] =
            side_flux(f->step.advection, face, side_line(d->q, b.first + t, axis, i, j, k));
    return flux;
}

TF_DEVICE struct fluxes level_fluxes(const struct transport *d, struct face face, struct batch b,
                                     offset i, offset j, offset k)
{
    struct fluxes flux;
    FOR_TRACERS (t, b.count)
        flux.of[t] = advective_flux(d->args.step.advection, face,
                                    level_line(d->q, b.first + t, d->nk, i, j, k));
    return flux;
}

TF_DEVICE void put_fluxes(struct strip *strip, offset i, struct batch b, struct fluxes flux)
{
    FOR_TRACERS (t, b.count)
        store(strip->of[t] + i, flux.of[t]);
}

/* Leaves what each cell of level k loses sideways in the scratch, and its north flux in `south`. */
TF_DEVICE void flow_sideways(const struct transport *d, const struct flow *f, const struct slab *s,
                             struct batch b, offset k, struct strip *south)
{
    struct strip west;
    FOR_UNKEPT (i, *s, k)
        put_fluxes(south, i, b, side_fluxes(d, f, b, TF_Y, s->i + i, s->j - 1, k, false));
    FOR_FACES (i, *s, k) {
        put_fluxes(&west, i, b,
                   side_fluxes(d, f, b, TF_X, s->i + i - 1, s->j, k, is_clear(*s, i, k)));
        expect_flow(f, transports, TF_X, s->i + i, s->j, k);
        expect_flow(f, vertical, 0, s->i + i, s->j, k + 1);
        expect_thicknesses(f, s->i + i, s->j, k);
    }
    FOR_WET (i, *s, k) {
        const struct fluxes north =
            side_fluxes(d, f, b, TF_Y, s->i + i, s->j, k, is_clear(*s, i, k));
        FOR_TRACERS (t, b.count) {
            store(slot(*s, SLOT_TRACERS + t, i, k),
                  (load(west.of[t] + i + 1) - load(west.of[t] + i)) +
                      (north.of[t] - load(south->of[t] + i)));
            expect(d->q, b.first + t, s->i + i, s->j + 2, k);
        }
        put_fluxes(south, i, b, north);
        expect_flow(f, transports, TF_Y, s->i + i, s->j, k);
    }
}

/* Completes the scratch at level k, and leaves the bottom flux in `top`. */
TF_DEVICE void flow_downward(const struct transport *d, const struct flow *f, const struct slab *s,
                             struct batch b, offset k, struct strip *top)
{
    FOR_WET (i, *s, k) {
        const struct face face = level_face(f, s->i + i, s->j, k + 1, is_clear(*s, i, k));
        const real volume = cell_volume(f, s->i + i, s->j, k), per_volume = f->step.dt / volume;
        store(slot(*s, SLOT_VOLUME, i, k), volume);
        store(slot(*s, SLOT_COUPLING, i, k), face.conductance);
        const struct fluxes bottom = level_fluxes(d, face, b, s->i + i, s->j, k + 1);
        FOR_TRACERS (t, b.count) {
            TF_LOCAL double *x = slot(*s, SLOT_TRACERS + t, i, k);
            const real q = at(d->q, b.first + t, s->i + i, s->j, k);
            real lost = load(x) + (bottom.of[t] - load(top->of[t] + i));
            if (f->step.swelling)
                lost = lost + q * at(f->transports, TF_SWELLING, s->i + i, s->j, k);
            store(x, q + (rate(d, b.first + t, RATE_AGEING) - per_volume * lost));
        }
        put_fluxes(top, i, b, bottom);
        expect_flow(f, transports, TF_Z, s->i + i, s->j, k + 1);
    }
}

/* Each flux is computed once: a cell's north and bottom fluxes wait for the cells beyond. */
TF_DEVICE void advance_explicitly(const struct transport *d, const struct flow *f,
                                  const struct slab *s, struct batch b)
{
    struct strip top;
    KEPT(struct strip, south, *s, d);
    if (s->top < s->bottom)
        FOR_WET (i, *s, s->top)
            put_fluxes(&top, i, b,
                       level_fluxes(d, level_face(f, s->i + i, s->j, s->top, false), b, s->i + i,
                                    s->j, s->top));
    for (offset k = s->top; k < s->bottom; k++) {
        flow_sideways(d, f, s, b, k, kept(south, k));
        flow_downward(d, f, s, b, k, &top);
    }
}

/* Adds to a running sum of the ledger, and keeps what rounding would lose (Knuth's two-sum). */
TF_DEVICE void book(const struct transport *d, offset tracer, int account, offset i, offset j,
                    real gain)
{
    TF_POINTER_OUT sum = place(d->ledger, tracer * LEDGER_COMPONENTS + account, i, j, 0);
    TF_POINTER_OUT error = sum + d->ledger.component;
    const real before = load(sum), after = before + gain, added = after - before;
    store(sum, after);
    store(error, load(error) + ((before - (after - added)) + (gain - added)));
}

TF_DEVICE void decay(const struct transport *d, const struct slab *s, struct batch b, offset t)
{
    const double share = rate(d, b.first + t, RATE_DECAY);
    double gain[TF_STRIP];
    FOR_CELLS (i, *s)
        store(gain + i, splat(0));
    for (offset k = 0; k < s->depth; k++)
        FOR_WET (i, *s, k) {
            TF_LOCAL double *x = slot(*s, SLOT_TRACERS + t, i, k);
            const real lost = share * load(x);
            store(x, load(x) - lost);
            store(gain + i, load(gain + i) - lost * load(slot(*s, SLOT_VOLUME, i, k)));
        }
    FOR_CELLS (i, *s)
        book(d, b.first + t, LEDGER_DECAY, s->i + i, s->j, load(gain + i));
}

TF_DEVICE void release(const struct transport *d, const struct slab *s, struct batch b)
{
    const int end = (int)entry(d->releases, s->j + 1);
    for (int n = (int)entry(d->releases, s->j); n < end; n += RELEASE_ENTRIES) {
        const offset t = (offset)entry(d->releases, n + RELEASE_TRACER) - b.first;
        const offset i = (offset)entry(d->releases, n + RELEASE_COLUMN) - s->i;
        const offset k = (offset)entry(d->releases, n + RELEASE_LEVEL);
        if (t >= 0 && t < b.count && i >= 0 && i < s->width)
            *slot(*s, SLOT_TRACERS + t, i, k) +=
                entry(d->releases, n + RELEASE_AMOUNT) / *slot(*s, SLOT_VOLUME, i, k);
    }
}

/* Books what crossed the surface, resets an age there, and notes a column that has failed. The
 * first cell now holds a mean over its column, so it is finite only if all of the column is. */
TF_DEVICE void settle_surface(const struct transport *d, const struct flow *f, const struct slab *s,
                              struct batch b, offset i)
{
    const offset column = s->i + i;
    const struct fluxes inflow =
        level_fluxes(d, level_face(f, column, s->j, 0, false), b, column, s->j, 0);
    FOR_TRACERS (t, b.count) {
        const offset tracer = b.first + t;
        const real mean = load(slot(*s, SLOT_TRACERS + t, i, 0));
        real gain = f->step.dt * inflow.of[t];
        if (rate(d, tracer, RATE_AGEING) > 0) {
            gain = gain - mean * load(slot(*s, SLOT_VOLUME, i, 0));
            store(slot(*s, SLOT_TRACERS + t, i, 0), splat(0));
        }
        book(d, tracer, LEDGER_BOUNDARY, column, s->j, gain);
        TF_POINTER_OUT failed =
            place(d->ledger, tracer * LEDGER_COMPONENTS + LEDGER_FAILED, column, s->j, 0);
        store(failed,
              pick(load(failed) > 0, load(failed), keep(mean - mean != 0, splat(d->args.number))));
    }
}

TF_DEVICE void advance_columns(const struct transport *d, const struct flow *f,
                               const struct slab *s, struct batch b)
{
    FOR_TRACERS (t, b.count)
        if (rate(d, b.first + t, RATE_DECAY) > 0)
            decay(d, s, b, t);
    release(d, s, b);
    mix_upward(s, b.count);
    double levels[TF_STRIP];
    FOR_WET (i, *s, 0) {
        settle_surface(d, f, s, b, i);
        /* Lanes past the tile's edge must leave nothing behind. */
        store(levels + i, keep(columns_from(s->i + i) < (double)d->ni,
                               at(d->map, MAP_LEVELS, s->i + i, s->j, 0)));
    }
    mix_downward(s, b.count, levels, d->next, b.first);
}

TF_DEVICE void advance_batch(const struct transport *d, struct batch b, bool steady)
{
    struct flow f = FLOW_OF(d);
    f.step.steady = steady;
    FOR_SLABS (s, d, d->map, SLOT_TRACERS + b.count) {
        advance_explicitly(d, &f, &s, b);
        SYNC();
        if (s.solver && s.depth > 0)
            advance_columns(d, &f, &s, b);
        SYNC();
    }
}

TF_DEVICE void transport(const struct transport *d)
{
    const struct tf_step step = d->args.step;
    for (int first = 0; first < step.tracers; first += TF_BATCH)
        WITH_FLAG(steady, step.steady,
                  WITH_BATCH_SIZE(count, step.tracers - first,
                                  advance_batch(d, (struct batch){first, count}, steady)));
}

#endif
#endif
