/* The downward transport through the top of each cell, from the floor up:
 *
 *     W(k) = W(k+1) + (U(i) - U(i-1)) + (V(j) - V(j-1)),     W = 0 on the floor
 *
 * The terms are grouped as in transport.h. What a column does not balance is left in W(0). */
#ifndef TF_CODELETS_CONTINUITY_H
#define TF_CODELETS_CONTINUITY_H

#include "faces.h"

struct continuity_args {
    int none;
};

#define continuity_BUFFERS(X) X(IN, map) X(INOUT, transports)

#ifdef TF_DEVICE
TF_KERNEL_DATA(continuity);

TF_DEVICE void continuity(const struct continuity *d)
{
    FOR_SLABS (s, d, d->map, 0) {
        double below[TF_STRIP];
        FOR_CELLS (i, s)
            store(below + i, splat(0));
        for (offset k = s.depth - 1; k >= 0; k--)
            FOR_WET (i, s, k) {
                TF_POINTER_IN u = place(d->transports, TF_X, s.i + i, s.j, k);
                TF_POINTER_IN v = place(d->transports, TF_Y, s.i + i, s.j, k);
                const real w = load(below + i) +
                               ((load(u) - load(u - 1)) + (load(v) - load(v - d->transports.row)));
                store(below + i, w);
                store(place(d->transports, TF_Z, s.i + i, s.j, k), w);
            }
    }
}

#endif
#endif
