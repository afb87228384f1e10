/* The thickness of the cells at some time, under a ground that moves:
 *
 *     e3t + yield * the ground's change since the grid was made
 *
 * With dt > 0 it is that after the step of transport.h, when a circled grid has yet to lose what
 * leaves its cells to the east and west. */
#ifndef TF_CODELETS_SWELL_H
#define TF_CODELETS_SWELL_H

#include "faces.h"

struct swell_args {
    struct tf_step step;
    double weight; /* of the later record, at that time */
    int thinnest;  /* whether to take instead the lesser of the two records' thicknesses */
    int unused;
};

#define swell_BUFFERS(X)                                                                           \
    TF_FLOW_BUFFERS(X) X(IN, yield) X(IN, ends) X(IN, later_ends) X(INOUT, thickness)

#ifdef TF_DEVICE
TF_KERNEL_DATA(swell);

TF_DEVICE void swell(const struct swell *d)
{
    const struct flow f = FLOW_OF(d);
    FOR_REGISTERS (i, j, k, d) {
        const real first = at(d->ends, END_GROUND, i, j, 0),
                   second = at(d->later_ends, END_GROUND, i, j, 0);
        real ground = between(first, second, splat(d->args.weight));
        if (d->args.thinnest)
            ground = least(first, second);
        real thickness = sample(d->e3t, 0, i, j, k) + sample(d->yield, 0, i, j, k) * ground;
        if (f.step.circled)
            thickness = thickness + f.step.dt * at(d->map, MAP_PER_AREA, i, j, 0) *
                                        (now(&f, at, transports, TF_X, i, j, k) -
                                         now(&f, at, transports, TF_X, i - 1, j, k));
        store(place(d->thickness, 0, i, j, k), thickness);
    }
}

#endif
#endif
