/* Carries the tracers along latitude circles, after the rest of the step has left that out.
 *
 * What crosses a face is the fluid upstream of it, however many cells that fills, each with its
 * limited slope. So the step is conservative and makes no new extremum at any Courant number, and
 * the narrow cells at the poles do not set its length. */
#ifndef TF_CODELETS_REMAP_H
#define TF_CODELETS_REMAP_H

#include "column.h"
#include "ring.h"

struct remap_args {
    struct tf_step step;
};

/* `e3t` is the thickness before this part of the step. */
#define remap_BUFFERS(X) X(IN, map) X(IN, e3t) X(IN, eastward) X(INOUT, q) X(OUT, rings)

#ifdef TF_DEVICE
TF_KERNEL_DATA(remap);

struct circle {
    offset nx;
    TF_POINTER_OUT volume;
    TF_POINTER_OUT q;
    TF_POINTER_OUT slope;
    TF_POINTER_OUT flux;
};

/* The nth cell upstream of the east faces from column i. */
TF_DEVICE real upstream(const struct circle *c, TF_POINTER_IN values, real moved, offset i,
                        offset n)
{
    return pick(moved >= 0, around(values, c->nx, i - n), around(values, c->nx, i + 1 + n));
}

/* Of a volume that moves east. Departures from the nearest cell keep a uniform tracer exact. */
TF_DEVICE real carried(const struct circle *c, real moved, offset i)
{
    const real nearest = upstream(c, c->q, moved, i, 0);
    real rest = keep(columns_from(i) < (double)c->nx, magnitude(moved)), excess = splat(0);
    for (offset n = 0; n < c->nx && any_lane(rest > 0); n++) {
        const real volume = upstream(c, c->volume, moved, i, n), taken = least(rest, volume);
        const real tilt = (1 - taken / volume) * flip(upstream(c, c->slope, moved, i, n), moved);
        excess = excess + taken * ((upstream(c, c->q, moved, i, n) - nearest) + tilt);
        rest = rest - taken;
    }
    return moved * nearest + flip(excess, moved);
}

TF_DEVICE void remap_tracer(const struct remap *d, const struct circle *c, offset t, offset j,
                            offset k)
{
    const double dt = d->args.step.dt, sloped = d->args.step.advection != TF_UPWIND;
    FOR_AROUND (i, c->nx)
        store(c->q + i, at(d->q, t, i, j, k));
    close_ring(c->q, c->nx);
    FOR_AROUND (i, c->nx) {
        const real q = load(c->q + i);
        store(c->slope + i,
              sloped * half_slope(q - around(c->q, c->nx, i - 1), around(c->q, c->nx, i + 1) - q));
    }
    close_ring(c->slope, c->nx);
    FOR_AROUND (i, c->nx)
        store(c->flux + i, carried(c, dt * at(d->eastward, 0, i, j, k), i));
    close_ring(c->flux, c->nx);
    FOR_AROUND (i, c->nx) {
        const real q = load(c->q + i);
        const real west = dt * at(d->eastward, 0, i - 1, j, k),
                   east = dt * at(d->eastward, 0, i, j, k);
        const real gain =
            (around(c->flux, c->nx, i - 1) - west * q) - (load(c->flux + i) - east * q);
        store(place(d->q, t, i, j, k),
              keep(columns_from(i) < (double)c->nx,
                   cut_tail(q + gain / (load(c->volume + i) + (west - east)))));
    }
    SYNC();
}

TF_DEVICE void remap(const struct remap *d)
{
    FOR_CIRCLES (j, k, d) {
        const struct circle c = {d->ni, ring(d, 0, j, k), ring(d, 1, j, k), ring(d, 2, j, k),
                                 ring(d, 3, j, k)};
        FOR_AROUND (i, c.nx)
            store(c.volume + i, at(d->map, MAP_AREA, i, j, 0) * sample(d->e3t, 0, i, j, k));
        close_ring(c.volume, c.nx);
        for (offset t = 0; t < d->args.step.tracers; t++)
            remap_tracer(d, &c, t, j, k);
    }
}

#endif
#endif
