/* Open sides. The two ghost cells beyond one hold the outer field plus a departure, which the wind
 * carries as it would a cell's value (Carpenter 1982):
 *
 *     departure += c (the edge cell's departure, or 0 where the wind blows in, - departure)
 *
 * So what leaves is not reflected, and what enters follows the outer field. */
#ifndef TF_CODELETS_SIDES_H
#define TF_CODELETS_SIDES_H

#include "step.h"

enum tf_side { TF_WEST, TF_EAST, TF_SOUTH, TF_NORTH, TF_SIDES };

/* A tile's rim is its four sides in that order, each padded to whole registers. The block `rim` has
 * these components of it for each tracer: the departure, the inflow per second in the step before,
 * and the amount gained so far with its rounding error. */
enum { RIM_DEPARTURE, RIM_INFLOW, RIM_GAIN, RIM_ERROR, RIM_COMPONENTS };

/* The table `outer` has these: in the edge cell before the step, and in the two ghosts after it. */
enum { OUTER_EDGE, OUTER_NEAR, OUTER_FAR, OUTER_COMPONENTS };

#define TF_SIDE_ROOM(length) (((length) + TF_WIDEST - 1) / TF_WIDEST * TF_WIDEST)
#define TF_RIM_START(side, ni, nj)                                                                 \
    ((side) < TF_SOUTH ? (side)*TF_SIDE_ROOM(nj)                                                   \
                       : 2 * TF_SIDE_ROOM(nj) + ((side)-TF_SOUTH) * TF_SIDE_ROOM(ni))

/* The kernel `ghosts` only sets those of `next`, at the start. */
#define ghosts_BUFFERS convection_BUFFERS
#define ghosts_args transport_args

#ifdef TF_DEVICE
TF_KERNEL_DATA(ghosts);

/* Edge cells of one side. Along a row a register holds neighbours, and across one only its first
 * lane counts. */
struct edge {
    int side;
    offset i, j;
};

#define edge_value(edge, address) ((edge).side < TF_SOUTH ? splat(*(address)) : load(address))

TF_DEVICE void put_edge(struct edge e, TF_POINTER_OUT address, real x)
{
    if (e.side < TF_SOUTH)
        *address = lane(x, 0);
    else
        store(address, x);
}

#define on_rim(d, block, c, e, k)                                                                  \
    place((d)->block, c,                                                                           \
          TF_RIM_START((e).side, (d)->ni, (d)->nj) + ((e).side < TF_SOUTH ? (e).j : (e).i), 0, k)
#define rim_at(d, tracer, which, e, k) on_rim(d, rim, (tracer)*RIM_COMPONENTS + (which), e, k)
#define outer_at(d, tracer, which, e, k)                                                           \
    edge_value(e, on_rim(d, outer, (tracer)*OUTER_COMPONENTS + (which), e, k))

TF_DEVICE void book_on_rim(struct edge e, TF_POINTER_OUT sum, TF_POINTER_OUT errors, real gain)
{
    real error = edge_value(e, errors);
    put_edge(e, sum, two_sum(edge_value(e, sum), gain, &error));
    put_edge(e, errors, error);
}

TF_DEVICE void set_ghosts(const struct convection *d, offset tracer, struct edge e, offset k)
{
    const offset outward = (e.side % 2 ? 1 : -1) * (e.side < TF_SOUTH ? 1 : d->next.row);
    const real departure = edge_value(e, rim_at(d, tracer, RIM_DEPARTURE, e, k));
    for (int beyond = OUTER_NEAR; beyond <= OUTER_FAR; beyond++)
        put_edge(e, place(d->next, tracer, e.i, e.j, k) + beyond * outward,
                 outer_at(d, tracer, beyond, e, k) + departure);
}

TF_DEVICE struct face tabled_face(struct input alike, int axis, offset k)
{
    const struct face face = {splat(column_entry(alike, k, ALIKE_TRANSPORT + axis)),
                              splat(column_entry(alike, k, ALIKE_REACH + axis)),
                              splat(column_entry(alike, k, ALIKE_CONDUCTANCE + axis)),
                              splat(column_entry(alike, k, ALIKE_COURANT + axis)), splat(1)};
    return face;
}

/* Books what came through a side in this step, and moves its departure on. */
TF_DEVICE void radiate(const struct convection *d, const struct flow *f, bool even, offset tracer,
                       struct edge e, offset k)
{
    const int axis = e.side / 2;
    const offset i = e.i - (e.side == TF_WEST), j = e.j - (e.side == TF_SOUTH);
    const double inward = e.side % 2 ? -1 : 1;
    const struct face face =
        even ? tabled_face(d->alike, axis, k) : side_face(f, axis, i, j, k, false);
    real inflow = inward * side_flux(f, face, side_line(d->q, tracer, axis, i, j, k));
    if (is_ab2(f)) {
        const struct memory memory = memory_of(d, tracer);
        const real before = edge_value(e, rim_at(d, tracer, RIM_INFLOW, e, k));
        put_edge(e, rim_at(d, tracer, RIM_INFLOW, e, k), memory.lasting * inflow);
        inflow = extrapolated(memory, inflow, before);
    }
    book_on_rim(e, rim_at(d, tracer, RIM_GAIN, e, k), rim_at(d, tracer, RIM_ERROR, e, k),
                f->step.dt * inflow);

    const real leaving =
        keep(inward * face.transport < 0,
             at(d->q, tracer, e.i, e.j, k) - outer_at(d, tracer, OUTER_EDGE, e, k));
    put_edge(e, rim_at(d, tracer, RIM_DEPARTURE, e, k),
             cut_tail(between(edge_value(e, rim_at(d, tracer, RIM_DEPARTURE, e, k)), leaving,
                              least(face.courant, splat(1)))));
}

/* For the open sides that a slab touches, after its columns are stored. */
TF_DEVICE void tend_sides(const struct convection *d, const struct flow *f, const struct slab *s,
                          struct batch b, bool stepping)
{
    const bool touches[TF_SIDES] = {s->i == 0, s->i < d->ni && s->i + s->width >= d->ni, s->j == 0,
                                    s->j == d->nj - 1};
    UNROLLED
    for (int side = 0; side < TF_SIDES; side++) {
        if (!touches[side] || !(d->args.open >> side & 1))
            continue;
        for (offset tracer = b.first; tracer < b.first + b.count; tracer++)
            for (offset k = s->top; k < s->bottom; k++)
                for (offset i = 0; i < (side < TF_SOUTH ? 1 : s->width); i += TF_LANES) {
                    const struct edge e = {side, side == TF_EAST ? d->ni - 1 : s->i + i, s->j};
                    if (stepping && (side >= TF_SOUTH || !f->step.circled))
                        radiate(d, f, s->even, tracer, e, k);
                    set_ghosts(d, tracer, e, k);
                }
    }
}

TF_DEVICE void ghosts(const struct ghosts *d)
{
    const struct convection all = {STEP_OF(d) TF_FURTHER_BUFFERS(TF_SOURCE_VIEW)};
    const struct flow f = FLOW_OF(d);
    const struct batch b = {0, d->args.step.tracers};
    FOR_SLABS (s, d, d->map, 0)
        tend_sides(&all, &f, &s, b, false);
}

#endif
#endif
