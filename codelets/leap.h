/* The implicit part of a step of the layers, around the elliptic solver, and the flow that it hands
 * to the tracers. With r from tendency.h, and psi from the solver:
 *
 *     project:    b = -mu Z^-1 (the volume that r takes from a cell),      mu = 1 / (c tau)^2
 *     accelerate: e = r - tau grad(C Z psi),   x += (x - x before) + e,   and Asselin's filter
 *     fill:       h changes by what crossed its faces
 *
 * `thicken` gives the flow of the state as it is. It and `accelerate` take the faces on a tile's
 * south and west edges too, so their extent is one more each way. */
#ifndef TF_CODELETS_LEAP_H
#define TF_CODELETS_LEAP_H

#include "layers.h"

#define TF_LEAP_ARGS(name)                                                                         \
    struct name##_args {                                                                           \
        struct tf_leap leap;                                                                       \
    }
TF_LEAP_ARGS(project);
TF_LEAP_ARGS(accelerate);
TF_LEAP_ARGS(fill);
TF_LEAP_ARGS(thicken);

#define project_BUFFERS(X) X(IN, couplings) X(IN, part) X(OUT, rhs)
#define accelerate_BUFFERS(X)                                                                      \
    X(IN, parallels)                                                                               \
    X(IN, couplings) X(IN, part) X(IN, psi) X(INOUT, state) X(INOUT, transports)
#define fill_BUFFERS(X) X(IN, parallels) X(INOUT, transports) X(INOUT, state) X(INOUT, e3t)
#define thicken_BUFFERS(X)                                                                         \
    X(IN, parallels) X(IN, state) X(INOUT, transports) X(INOUT, e3t) X(INOUT, e3u) X(INOUT, e3v)

#ifdef TF_DEVICE
TF_KERNEL_DATA(project);
TF_KERNEL_DATA(accelerate);
TF_KERNEL_DATA(fill);
TF_KERNEL_DATA(thicken);

TF_DEVICE void project(const struct project *d)
{
    FOR_REGISTERS (i, j, mode, d) {
        real sum = splat(0);
        for (offset k = 0; k < d->nk; k++)
            sum = sum + coupling(d, COUPLING_TO_MODES, mode, k) *
                            outflow(d->part, EXPLICIT_CROSSING, i, j, k);
        store(place(d->rhs, 0, i, j, mode), sum * (-1 / (d->args.leap.tau * d->args.leap.tau)));
    }
}

TF_DEVICE void add_change(TF_POINTER_OUT change, real before, real e, double asselin)
{
    store(change, before + (1 - asselin) * e);
}

/* Returns the step's transport. */
TF_DEVICE real accelerate_face(const struct accelerate *d, int axis, offset i, offset j, offset k)
{
    const struct tf_leap leap = d->args.leap;
    real rise = splat(0);
    for (offset mode = 0; mode < d->nk; mode++)
        rise = rise + coupling(d, COUPLING_FROM_MODES, k, mode) *
                          (at(d->psi, 0, i + 1 - axis, j + axis, mode) - at(d->psi, 0, i, j, mode));
    const real braking =
        keep(splat(face_width(d, axis, j)) > 0, leap.tau * per_distance(d, axis, j) * rise);
    const real e = at(d->part, EXPLICIT_VELOCITY + axis, i, j, k) - braking;
    const real crossing = at(d->part, EXPLICIT_CROSSING + axis, i, j, k) -
                          leap.tau * greatest_thickness(d, k) * face_width(d, axis, j) * braking;
    const int velocity = STATE_VELOCITY + axis;
    const real change = remembered(d, STATE_CHANGE + velocity, i, j, k),
               crossed = remembered(d, STATE_CROSSED + axis, i, j, k);
    store(place(d->state, velocity, i, j, k), at(d->state, velocity, i, j, k) + (change + e));
    add_change(place(d->state, STATE_CHANGE + velocity, i, j, k), change, e, leap.asselin);
    add_change(place(d->state, STATE_CROSSED + axis, i, j, k), crossed, crossing, leap.asselin);
    return (crossed + crossing) * (1 / leap.dt);
}

TF_DEVICE void accelerate(const struct accelerate *d)
{
    FOR_REGISTERS (column, row, k, d) {
        const offset i = column - 1, j = row - 1;
        if (j >= 0)
            store(place(d->transports, TF_X, i, j, k), accelerate_face(d, TF_X, i, j, k));
        store(place(d->transports, TF_Y, i, j, k), accelerate_face(d, TF_Y, i, j, k));
    }
}

/* The tracers move north first, and then east, so e3t is the thickness between the two. A layer
 * that has run dry gets a film, for which no step is stable. */
TF_DEVICE void fill(const struct fill *d)
{
    FOR_REGISTERS (i, j, k, d) {
        const double per_area = parallel(d, j, PARALLEL_PER_AREA),
                     per_time = d->args.leap.dt * per_area;
        const real swelling = -net_outflow(d->transports, TF_Y, i, j, k);
        const real between = at(d->state, STATE_H, i, j, k) + per_time * swelling;
        const real h = between - per_time * net_outflow(d->transports, TF_X, i, j, k);
        store(place(d->transports, TF_SWELLING, i, j, k), swelling);
        store(place(d->e3t, 0, i, j, k), pick(least(h, between) > 0, between, splat(1e-50)));
        store(place(d->state, STATE_H, i, j, k), h);
        store(place(d->state, STATE_CHANGE + STATE_H, i, j, k),
              -per_area * outflow(d->state, STATE_CROSSED, i, j, k));
    }
}

TF_DEVICE void thicken(const struct thicken *d)
{
    FOR_REGISTERS (column, row, k, d) {
        const offset i = column - 1, j = row - 1;
        store(place(d->e3t, 0, i, j, k), at(d->state, STATE_H, i, j, k));
        store(place(d->e3u, 0, i, j, k), face_thickness(d, TF_X, i, j, k));
        store(place(d->e3v, 0, i, j, k), face_thickness(d, TF_Y, i, j, k));
        store(place(d->transports, TF_Y, i, j, k), volume_flux(d, TF_Y, i, j, k));
    }
}

#endif
#endif
