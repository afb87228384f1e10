/* Carries and mixes the tracers along latitude circles, in the rows where the rest of the step has
 * left that out.
 *
 * What crosses a face is the fluid upstream of it, however many cells that fills, each with its
 * limited slope. So the step is conservative and makes no new extremum at any Courant number, and
 * the narrow cells at the poles do not set its length. Diffusion takes as many passes as it needs.
 *
 * A row that does not go round is closed into a ring by a boundless cell beyond each end. */
#ifndef TF_CODELETS_REMAP_H
#define TF_CODELETS_REMAP_H

#include "ring.h"
#include "sides.h"

#define TF_MOST_PASSES 64 /* each of which mixes a quarter of a cell through a face */

struct remap_args {
    struct tf_step step;
    int ends; /* 1 if the rows do not go round */
    int open; /* whether flow passes those ends */
};

/* `e3t` is the thickness before this part of the step. */
#define remap_BUFFERS(X) TF_FLOW_BUFFERS(X) X(INOUT, q) X(INOUT, rim) X(OUT, rings)

#ifdef TF_DEVICE
TF_KERNEL_DATA(remap);

/* Cell n of the ring is column n - ends, and face n lies east of it. */
struct circle {
    offset count, ends, j, k;
    int passes;
    TF_POINTER_OUT volume;
    TF_POINTER_OUT moved;    /* the volume that goes east through the face */
    TF_POINTER_OUT reach;    /* what multiplies the slope of the nearest cell upstream */
    TF_POINTER_OUT per_size; /* 1 over the volume afterwards */
    TF_POINTER_OUT coupling; /* the volume that a pass of diffusion exchanges */
    TF_POINTER_OUT q;
    TF_POINTER_OUT slope;
    TF_POINTER_OUT flux;
};

/* The nth cell upstream of the faces from i on. */
TF_DEVICE real upstream(const struct circle *c, TF_POINTER_IN values, real moved, offset i,
                        offset n)
{
    return pick(moved >= 0, around(values, c->count, i - n), around(values, c->count, i + 1 + n));
}

/* x for the cells of the ring from `first` on, but for as many at its end; and otherwise 0. */
TF_DEVICE real within(const struct circle *c, offset i, offset first, offset last, real x)
{
    return keep(columns_from(i) >= (double)first,
                keep(columns_from(i) < (double)(c->count - last), x));
}

#define face_levels(d, c, i) at((d)->map, MAP_FACE_LEVELS + TF_X, (i) - (c)->ends, (c)->j, 0)

TF_DEVICE void measure_circle(const struct remap *d, const struct circle *c, offset cells,
                              double diffused)
{
    const struct flow f = FLOW_OF(d);
    FOR_AROUND (i, cells) {
        const real volume =
            within(c, i, c->ends, c->ends, cell_volume(&f, i - c->ends, c->j, c->k));
        store(c->volume + i, pick(volume > 0, volume, splat(1e100)));
        store(c->moved + i,
              within(c, i, 0, c->ends,
                     f.step.dt * now(&f, at, transports, TF_X, i - c->ends, c->j, c->k)));
    }
    close_ring(c->volume, cells);
    close_ring(c->moved, cells);
    FOR_AROUND (i, cells) {
        const real moved = load(c->moved + i), nearest = upstream(c, c->volume, moved, i, 0),
                   taken = least(magnitude(moved), nearest);
        store(c->reach + i, taken * (1 - taken / nearest));
        store(c->per_size + i,
              1 / (load(c->volume + i) + (around(c->moved, c->count, i - 1) - moved)));
    }
    close_ring(c->per_size, cells);
    FOR_AROUND (i, c->passes ? cells : 0) {
        const real share = least(
            diffused / c->passes * at(d->map, MAP_CIRCLED, i - c->ends, c->j, 0), splat(0.25));
        store(c->coupling + i, within(c, i, c->ends, 2 * c->ends,
                                      keep(splat((double)c->k) < face_levels(d, c, i),
                                           share / most(load(c->per_size + i),
                                                        around(c->per_size, c->count, i + 1)))));
    }
}

/* Departures from the nearest cell keep a uniform tracer exact. */
TF_DEVICE real carried(const struct circle *c, offset i)
{
    const real moved = load(c->moved + i), nearest = upstream(c, c->q, moved, i, 0);
    real rest = magnitude(moved) - upstream(c, c->volume, moved, i, 0), excess = splat(0);
    for (offset n = 1; n < c->count && any_lane(rest > 0); n++) {
        const real volume = upstream(c, c->volume, moved, i, n),
                   taken = least(most(rest, splat(0)), volume);
        const real tilt = (1 - taken / volume) * flip(upstream(c, c->slope, moved, i, n), moved);
        excess = excess + taken * ((upstream(c, c->q, moved, i, n) - nearest) + tilt);
        rest = rest - taken;
    }
    return moved * nearest +
           (load(c->reach + i) * upstream(c, c->slope, moved, i, 0) + flip(excess, moved));
}

TF_DEVICE void find_fluxes(const struct remap *d, const struct circle *c, offset tracer)
{
    const double sloped = d->args.step.advection != TF_UPWIND;
    FOR_AROUND (i, c->count)
        store(c->q + i, at(d->q, tracer, i - c->ends, c->j, c->k));
    close_ring(c->q, c->count);
    FOR_AROUND (i, c->count) {
        const real q = load(c->q + i), slope = half_slope(q - around(c->q, c->count, i - 1),
                                                          around(c->q, c->count, i + 1) - q);
        const real levels = least(face_levels(d, c, i - 1), face_levels(d, c, i));
        store(c->slope + i,
              within(c, i, c->ends, c->ends, keep(splat((double)c->k) < levels, sloped * slope)));
    }
    close_ring(c->slope, c->count);
    FOR_AROUND (i, c->count)
        store(c->flux + i, carried(c, i));
    close_ring(c->flux, c->count);
}

TF_DEVICE void book_ends(const struct remap *d, const struct circle *c, offset tracer)
{
    FOR_AROUND (first, d->args.open) {
        const struct edge e = {TF_WEST, first, c->j};
        book_on_rim(e, rim_at(d, tracer, RIM_GAIN, e, c->k), rim_at(d, tracer, RIM_ERROR, e, c->k),
                    splat(c->flux[0] - c->flux[c->count - 2]));
    }
}

TF_DEVICE void diffuse_along(const struct circle *c)
{
    close_ring(c->q, c->count);
    FOR_AROUND (i, c->count)
        store(c->flux + i,
              load(c->coupling + i) * (load(c->q + i) - around(c->q, c->count, i + 1)));
    close_ring(c->flux, c->count);
    FOR_AROUND (i, c->count)
        store(c->q + i, load(c->q + i) + load(c->per_size + i) * (around(c->flux, c->count, i - 1) -
                                                                  load(c->flux + i)));
}

TF_DEVICE void remap_tracer(const struct remap *d, const struct circle *c, offset tracer)
{
    find_fluxes(d, c, tracer);
    book_ends(d, c, tracer);
    FOR_AROUND (i, c->count) {
        const real q = load(c->q + i);
        const real gain =
            (around(c->flux, c->count, i - 1) - around(c->moved, c->count, i - 1) * q) -
            (load(c->flux + i) - load(c->moved + i) * q);
        store(c->q + i, q + gain * load(c->per_size + i));
    }
    for (int pass = 0; pass < c->passes; pass++)
        diffuse_along(c);
    SYNC();
    FOR_AROUND (i, d->ni)
        store(place(d->q, tracer, i, c->j, c->k),
              keep(columns_from(i) < (double)d->ni, cut_tail(load(c->q + i + c->ends))));
    SYNC();
}

/* A row that is not circled has no cells and no tracers, so that no barrier lies in a branch. */
TF_DEVICE void remap(const struct remap *d)
{
    FOR_CIRCLES (j, k, d) {
        const double diffused = d->args.step.dt * *place(d->lateral, TF_X, 0, j, k),
                     needed = 4 * diffused * *place(d->map, MAP_CIRCLED, 0, j, 0);
        const struct circle c = {d->ni + 2 * d->args.ends,
                                 d->args.ends,
                                 j,
                                 k,
                                 needed < TF_MOST_PASSES ? (int)ceil(needed) : TF_MOST_PASSES,
                                 ring(d, 0, j, k),
                                 ring(d, 1, j, k),
                                 ring(d, 2, j, k),
                                 ring(d, 3, j, k),
                                 ring(d, 4, j, k),
                                 ring(d, 5, j, k),
                                 ring(d, 6, j, k),
                                 ring(d, 7, j, k)};
        const bool circled = is_circled(d->map, j);
        measure_circle(d, &c, circled ? c.count : 0, diffused);
        for (offset tracer = 0; tracer < (circled ? d->args.step.tracers : 0); tracer++)
            remap_tracer(d, &c, tracer);
    }
}

#endif
#endif
