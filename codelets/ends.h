/* What the step of transport.h leaves to be done at the two ends of each column.
 *
 * Through an open top or bottom that step has carried the end cell's own value, either way. Where
 * fluid came in, this replaces it by that of the map `beyond`. On pressure levels an age is held at
 * 0 in the last cell, which lies on the ground. */
#ifndef TF_CODELETS_ENDS_H
#define TF_CODELETS_ENDS_H

#include "step.h"

/* Components of `beyond`, for each tracer. */
enum { BEYOND_TOP, BEYOND_BOTTOM, BEYOND_COMPONENTS };

struct column_ends_args {
    struct transport_args transport;
    int top, bottom; /* whether they are open */
};

#define column_ends_BUFFERS(X) transport_BUFFERS(X) X(IN, ends) X(IN, later_ends) X(IN, beyond)

#ifdef TF_DEVICE
TF_KERNEL_DATA(column_ends);

/* Of the cells at level k; lanes past the tile's edge count as dry. */
TF_DEVICE mask is_own(const struct convection *d, offset i, offset j, offset k)
{
    return (at(d->map, MAP_TOP, i, j, 0) <= (double)k) &
           ((double)k < keep(columns_from(i) < (double)d->ni, at(d->map, MAP_LEVELS, i, j, 0)));
}

TF_DEVICE void flush(const struct convection *d, const struct flow *f, offset tracer, real inflow,
                     real outer, offset i, offset j, offset k)
{
    TF_POINTER_OUT q = place(d->next, tracer, i, j, k);
    const mask own = is_own(d, i, j, k);
    const real gain = keep(own, f->step.dt * most(inflow, splat(0)) * (outer - load(q)));
    store(q, pick(own, cut_tail(load(q) + gain / cell_volume(f, i, j, k)), load(q)));
    book(d, tracer, LEDGER_BOUNDARY, i, j, gain);
}

TF_DEVICE void pass_ends(const struct column_ends *d, const struct convection *all,
                         const struct flow *f, offset tracer, offset i, offset j)
{
    if (d->args.top)
        flush(all, f, tracer, now(f, at, transports, TF_Z, i, j, 0),
              at(d->beyond, tracer * BEYOND_COMPONENTS + BEYOND_TOP, i, j, 0), i, j, 0);
    if (!d->args.bottom)
        return;
    const real down = between(at(d->ends, END_BOTTOM, i, j, 0),
                              at(d->later_ends, END_BOTTOM, i, j, 0), splat(f->step.weight));
    real outflow = down * at(d->q, tracer, i, j, d->nk - 1);
    if (is_ab2(f))
        outflow = remember(memory_of(all, tracer), outflow,
                           place(d->ledger, tracer * LEDGER_COMPONENTS + LEDGER_OUTFLOW, i, j, 0));
    book(all, tracer, LEDGER_BOUNDARY, i, j, -f->step.dt * outflow);
    flush(all, f, tracer, -down, at(d->beyond, tracer * BEYOND_COMPONENTS + BEYOND_BOTTOM, i, j, 0),
          i, j, d->nk - 1);
}

/* Volumes may change here, so what an age has gained is booked column by column. */
TF_DEVICE void tend_age(const struct convection *d, const struct flow *f, const struct slab *s,
                        offset tracer)
{
    for (offset k = 0; k < s->depth; k++)
        FOR_WET (n, *s, k) {
            const offset i = s->i + n;
            const real volume = keep(is_own(d, i, s->j, k), cell_volume(f, i, s->j, k));
            book(d, tracer, LEDGER_DECAY, i, s->j, f->step.dt * volume);
            if (rate(d, tracer, RATE_RENEWED) > 0)
                continue;
            TF_POINTER_OUT age = place(d->next, tracer, i, s->j, k);
            const real lost =
                keep(is_own(d, i, s->j, k), pick(is_own(d, i, s->j, k + 1), splat(0), load(age)));
            store(age, load(age) - lost);
            book(d, tracer, LEDGER_BOUNDARY, i, s->j, -lost * volume);
        }
}

TF_DEVICE void column_ends(const struct column_ends *d)
{
    const struct convection all = {TF_SAME_DATA(d, d->args.transport, transport)};
    const struct flow f = FLOW_OF(&all);
    FOR_SLABS (s, d, d->map, 0)
        for (offset tracer = 0; tracer < f.step.tracers && s.depth > 0; tracer++) {
            FOR_WET (i, s, 0)
                pass_ends(d, &all, &f, tracer, s.i + i, s.j);
            if (rate(d, tracer, RATE_AGEING) > 0)
                tend_age(&all, &f, &s, tracer);
        }
}

#endif
#endif
