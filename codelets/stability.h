/* The largest step that makes no new extremum, at any time between two flow records.
 *
 * The explicit step is a weighted mean of a cell and its neighbours as long as
 *
 *     dt (sum K + sum of inflows + sum of outflows (1 - c)) <= V     and     c <= 1 on every face,
 *
 * where the outflows count under MUSCL only, and the surface not at all. That has the form
 *
 *     a dt - b dt^2 <= 1
 *
 * Between the records a is convex and every transport is linear, so the larger a and, face by face,
 * the smaller b bound them. The spline may rise by a whole upstream difference, as MUSCL may.
 * Adams-Bashforth needs half the step, dt (sum K + sum of inflows) <= V / 2, to be stable. Tilted
 * levels add explicit terms of up to twice K.
 *
 * The map `limit` keeps each column's largest 1 / dt so far. */
#ifndef TF_CODELETS_STABILITY_H
#define TF_CODELETS_STABILITY_H

#include "faces.h"

/* Components of `limit`: 1 / dt, and the largest speed through the surface. */
enum { LIMIT_RATE, LIMIT_SURFACE_SPEED, LIMIT_COMPONENTS };

struct stability_args {
    struct tf_step step; /* with dt = 1 */
    int records;         /* 1 where the later flow is the earlier */
    int unused;
};

#define stability_BUFFERS(X) TF_FLOW_BUFFERS(X) X(INOUT, limit)

#ifdef TF_DEVICE
TF_KERNEL_DATA(stability);

struct bound {
    int records;
    real a[2], b, courant;
};

/* Face `side` of a cell: west, east, south, north, top, bottom. */
TF_DEVICE struct face cell_face(const struct flow *f, int side, offset i, offset j, offset k)
{
    const offset far = side % 2;
    if (side / 2 == TF_X)
        return side_face(f, TF_X, i - 1 + far, j, k, false);
    if (side / 2 == TF_Y)
        return side_face(f, TF_Y, i, j - 1 + far, k, false);
    struct face face = level_face(f, i, j, k + far, false);
    face.conductance = splat(0); /* it is implicit */
    return face;
}

TF_DEVICE void add_face(struct bound *sum, const struct flow *earlier, const struct flow *later,
                        int side, offset i, offset j, offset k)
{
    const double sloped = earlier->step.advection != TF_UPWIND && !is_ab2(earlier);
    const double mixing = (is_ab2(earlier) ? 2 : 1) * (earlier->step.tilted ? 3 : 1),
                 entering = is_ab2(earlier) ? 2 : 1;
    real b[2];
    UNROLLED
    for (int end = 0; end < 2; end++) {
        if (end == sum->records)
            break;
        const struct face face =
            end ? cell_face(later, side, i, j, k) : cell_face(earlier, side, i, j, k);
        const real outward = side % 2 ? face.transport : -face.transport;
        const real outflow = sloped * most(outward, splat(0));
        sum->a[end] =
            sum->a[end] + mixing * face.conductance + entering * most(-outward, splat(0)) + outflow;
        sum->courant = most(sum->courant, sloped * face.courant);
        b[end] = outflow * face.courant;
    }
    sum->b = sum->b + least(b[0], b[sum->records - 1]);
}

TF_DEVICE real cell_rate(const struct flow *earlier, const struct flow *later, int records,
                         offset i, offset j, offset k)
{
    struct bound sum = {records, {splat(0), splat(0)}, splat(0), splat(0)};
    UNROLLED
    for (int side = 0; side < 6; side++)
        if (side != 2 * TF_Z || k > 0)
            add_face(&sum, earlier, later, side, i, j, k);
    const real volume = cell_volume(earlier, i, j, k);
    const real a = most(sum.a[0], sum.a[1]) / volume, b = sum.b / volume;
    return most(0.5 * (a + root(most(a * a - 4 * b, splat(0)))), sum.courant);
}

TF_DEVICE void raise_to(TF_POINTER_OUT largest, real x)
{
    store(largest, most(load(largest), x));
}

TF_DEVICE void stability(const struct stability *d)
{
    struct flow earlier = FLOW_OF(d), later = FLOW_OF(d);
    earlier.step.steady = later.step.steady = true;
    later.transports = d->later_transports;
    later.lateral = d->later_lateral;
    FOR_SLABS (s, d, d->map, 0)
        for (offset k = 0; k < s.depth; k++)
            FOR_WET (n, s, k) {
                const offset i = s.i + n;
                const mask wet = splat((double)k) < at(d->map, MAP_LEVELS, i, s.j, 0);
                WITH_FLAG(two, d->args.records == 2,
                          raise_to(place(d->limit, LIMIT_RATE, i, s.j, 0),
                                   keep(wet, cell_rate(&earlier, &later, 1 + two, i, s.j, k))));
                if (k == 0)
                    raise_to(place(d->limit, LIMIT_SURFACE_SPEED, i, s.j, 0),
                             most(magnitude(level_face(&earlier, i, s.j, 0, false).transport),
                                  magnitude(level_face(&later, i, s.j, 0, false).transport)) /
                                 at(d->map, MAP_AREA, i, s.j, 0));
            }
}

#endif
#endif
