/* One step of every tracer, in one pass over the flow. Needs a halo of 2.
 *
 *     x = q - dt div F / V + ageing          explicit; F is in faces.h
 *     x = x (1 - decay) + released / V
 *     next = x, diffused in the vertical     implicit; see column.h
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

/* The fluxes through the west or south faces of the slab's cells. */
TF_DEVICE void side_fluxes(const struct transport *d, const struct flow *f, const struct slab *s,
                           struct batch b, int axis, offset i, offset k, struct strip *flux)
{
    const offset column = s->i + i - (axis == TF_X), row = s->j - (axis == TF_Y);
    const struct face face = side_face(f, axis, column, row, k);
    FOR_TRACERS (t, b.count)
        store(flux->of[t] + i, side_flux(f->step.advection, face,
                                         side_line(d->q, b.first + t, axis, column, row, k)));
}

TF_DEVICE real level_flux(const struct transport *d, struct face face, offset tracer, offset i,
                          offset j, offset k)
{
    return advective_flux(d->args.step.advection, face, level_line(d->q, tracer, d->nk, i, j, k));
}

/* Fills the scratch. Each flux is computed once: a cell's north and bottom fluxes wait in `south`
 * and `top` for the cells beyond. */
TF_DEVICE void advance_explicitly(const struct transport *d, const struct flow *f,
                                  const struct slab *s, struct batch b)
{
    struct strip west, top;
    KEPT(struct strip, southern, *s, d);
    const offset j = s->j;

    for (offset k = s->top; k < s->bottom; k++) {
        struct strip *south = kept(southern, k);
        if (k == s->top)
            FOR_WET (i, *s, k) {
                const struct face face = level_face(f, s->i + i, j, k);
                FOR_TRACERS (t, b.count)
                    store(top.of[t] + i, level_flux(d, face, b.first + t, s->i + i, j, k));
            }
        FOR_UNKEPT (i, *s, k)
            side_fluxes(d, f, s, b, TF_Y, i, k, south);
        FOR_FACES (i, *s, k) {
            side_fluxes(d, f, s, b, TF_X, i, k, &west);
            expect_flow(f, transports, TF_X, s->i + i, j, k);
            expect_thicknesses(f, s->i + i, j, k);
            expect_flow(f, vertical, 0, s->i + i, j, k + 1);
        }

        FOR_WET (i, *s, k) {
            const struct face face = side_face(f, TF_Y, s->i + i, j, k);
            FOR_TRACERS (t, b.count) {
                const real north = side_flux(f->step.advection, face,
                                             side_line(d->q, b.first + t, TF_Y, s->i + i, j, k));
                store(slot(*s, SLOT_TRACERS + t, i, k),
                      (load(west.of[t] + i + 1) - load(west.of[t] + i)) +
                          (north - load(south->of[t] + i)));
                store(south->of[t] + i, north);
                expect(d->q, b.first + t, s->i + i, j + 2, k);
            }
            expect_flow(f, transports, TF_Y, s->i + i, j, k);
        }
        FOR_WET (i, *s, k) {
            const struct face face = level_face(f, s->i + i, j, k + 1);
            const real volume = cell_volume(f, s->i + i, j, k), per_volume = f->step.dt / volume;
            store(slot(*s, SLOT_VOLUME, i, k), volume);
            store(slot(*s, SLOT_COUPLING, i, k), f->step.dt * face.conductance);
            FOR_TRACERS (t, b.count) {
                const real bottom = level_flux(d, face, b.first + t, s->i + i, j, k + 1);
                TF_LOCAL double *x = slot(*s, SLOT_TRACERS + t, i, k);
                const real outflow = load(x) + (bottom - load(top.of[t] + i));
                store(x, at(d->q, b.first + t, s->i + i, j, k) +
                             (rate(d, b.first + t, RATE_AGEING) - per_volume * outflow));
                store(top.of[t] + i, bottom);
            }
            expect_flow(f, transports, TF_Z, s->i + i, j, k + 1);
        }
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
    const struct face surface = level_face(f, column, s->j, 0);
    FOR_TRACERS (t, b.count) {
        const offset tracer = b.first + t;
        const real mean = load(slot(*s, SLOT_TRACERS + t, i, 0));
        real gain = f->step.dt * level_flux(d, surface, tracer, column, s->j, 0);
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

TF_DEVICE void advance_batch(const struct transport *d, const struct flow *f, int first, int count)
{
    const struct batch b = {first, count};
    FOR_SLABS (s, d, d->map, SLOT_TRACERS + b.count) {
        advance_explicitly(d, f, &s, b);
        SYNC();
        if (s.solver && s.depth > 0)
            advance_columns(d, f, &s, b);
        SYNC();
    }
}

TF_DEVICE void transport(const struct transport *d)
{
    const struct flow f = FLOW_OF(d);
    for (int first = 0; first < f.step.tracers; first += TF_BATCH)
        WITH_BATCH_SIZE(count, f.step.tracers - first, advance_batch(d, &f, first, count));
}

#endif
#endif
