/* The downward transport through the top of each cell, from the floor up:
 *
 *     W(k) = W(k+1) + (U(i) - U(i-1)) + (V(j) - V(j-1)) + dV/dt
 *
 * The terms are grouped as in transport.h. What a column does not balance is left in W(0). Without
 * `swelling` the last term is 0, and so is W on the floor. With it the map `ends` gives both, and
 * the component TF_SWELLING takes what the faces of transport.h leave in a cell. */
#ifndef TF_CODELETS_CONTINUITY_H
#define TF_CODELETS_CONTINUITY_H

#include "faces.h"

struct continuity_args {
    int swelling, circled; /* as in struct tf_step */
};

#define continuity_BUFFERS(X) X(IN, map) X(IN, yield) X(IN, ends) X(INOUT, transports)

#ifdef TF_DEVICE
TF_KERNEL_DATA(continuity);

/* Of the cells at (i, j, k), given W below them. */
TF_DEVICE real transport_above(const struct continuity *d, real below, offset i, offset j, offset k)
{
    const real east = net_outflow(d->transports, TF_X, i, j, k),
               north = net_outflow(d->transports, TF_Y, i, j, k);
    if (!d->args.swelling)
        return below + (east + north);
    const real growth = at(d->map, MAP_AREA, i, j, 0) * sample(d->yield, 0, i, j, k) *
                        at(d->ends, END_GROUND_RATE, i, j, 0);
    const real above = below + ((east + north) + growth);
    store(place(d->transports, TF_SWELLING, i, j, k),
          -((d->args.circled ? north : east + north) + (k + 1 < d->nk ? below - above : -above)));
    return above;
}

TF_DEVICE void continuity(const struct continuity *d)
{
    FOR_SLABS (s, d, d->map, 0) {
        double below[TF_STRIP];
        FOR_CELLS (i, s)
            store(below + i, d->args.swelling && s.depth > 0
                                 ? at(d->ends, END_BOTTOM, s.i + i, s.j, 0)
                                 : splat(0));
        for (offset k = s.depth - 1; k >= 0; k--)
            FOR_WET (i, s, k) {
                const real w = transport_above(d, load(below + i), s.i + i, s.j, k);
                store(below + i, w);
                for (int c = 0; c < TF_SWELLING + d->args.swelling; c++)
                    prefetch(place(d->transports, c, s.i + i, s.j, k - 1));
                prefetch(place(d->yield, 0, (s.i + i) & d->yield.column_mask, s.j, k - 1));
                store(place(d->transports, TF_Z, s.i + i, s.j, k), w);
            }
    }
}

#endif
#endif
