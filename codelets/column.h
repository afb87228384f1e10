/* Vertical diffusion, backward in time, of a batch of tracers in the slab's scratch:
 *
 *     V(k) (q(k) - x(k)) = a(k) (q(k+1) - q(k)) - a(k-1) (q(k) - q(k-1))
 *
 * with a(k) = dt K through the bottom of cell k. The elimination is written as weighted means, with
 * no subtraction among the coefficients. However large K is, a uniform tracer is then kept exactly
 * and no new extremum appears. */
#ifndef TF_CODELETS_COLUMN_H
#define TF_CODELETS_COLUMN_H

#include "faces.h"

/* Arrays of slab scratch: V, a, and x for each tracer. */
enum { SLOT_VOLUME, SLOT_COUPLING, SLOT_TRACERS };

#ifdef TF_DEVICE

/* One value per tracer for each column, or each face, along a slab. */
struct strip {
    double of[TF_BATCH][TF_STRIP + TF_LANES];
} __attribute__((aligned(8 * TF_LANES)));

/* Turns values below 2^-653 into +0, long before they become subnormal and slow. */
TF_DEVICE real cut_tail(real x)
{
    return (x + 0x1p-600) - 0x1p-600;
}

/* From the floor upward, replaces V(k) and x(k) by the volume G(k) that cell k effectively mixes
 * with, itself included, and by that volume's mean; and a(k) by the weight a(k) / (a(k) + G(k+1)).
 * The mean of the first cell is its solution. */
TF_DEVICE void mix_upward(const struct slab *s, int count)
{
    for (offset k = s->depth - 2; k >= 0; k--)
        FOR_WET (i, *s, k + 1) {
            const real coupling = load(slot(*s, SLOT_COUPLING, i, k));
            const real below = load(slot(*s, SLOT_VOLUME, i, k + 1));
            const real weight = coupling / (coupling + below), reached = weight * below;
            const real volume = load(slot(*s, SLOT_VOLUME, i, k)) + reached;
            const real share = reached / volume;
            store(slot(*s, SLOT_COUPLING, i, k), weight);
            store(slot(*s, SLOT_VOLUME, i, k), volume);
            FOR_TRACERS (t, count) {
                TF_LOCAL double *x = slot(*s, SLOT_TRACERS + t, i, k);
                store(x, between(load(x), cut_tail(load(x + s->level)), share));
            }
        }
}

/* From the first cell's value downward, into components `first` and up of q. Only the levels above
 * `levels` are wet; the others become 0. */
TF_DEVICE void mix_downward(const struct slab *s, int count, const double *levels, struct output q,
                            int first)
{
    struct strip above;
    for (offset k = 0; k < s->depth; k++)
        FOR_WET (i, *s, k) {
            const mask wet = splat((double)k) < load(levels + i);
            const real weight = k > 0 ? load(slot(*s, SLOT_COUPLING, i, k - 1)) : splat(0);
            FOR_TRACERS (t, count) {
                const real mean = load(slot(*s, SLOT_TRACERS + t, i, k));
                const real x =
                    cut_tail(k > 0 ? between(mean, load(above.of[t] + i), weight) : mean);
                store(above.of[t] + i, x);
                store(place(q, first + t, s->i + i, s->j, k), keep(wet, x));
                expect(q, first + t, s->i + i, s->j, k);
            }
        }
}

#endif
#endif
