/* The step of transport.h where nothing varies along a level: flat ground, a wind and diffusivities
 * that are constants or profiles, and open sides. The air then has no vertical motion, and all that
 * the step needs to know of a level goes into a small table, which `even_levels` makes. */
#ifndef TF_CODELETS_EVEN_H
#define TF_CODELETS_EVEN_H

#include "processes.h"
#include "sides.h"

struct even_levels_args {
    struct tf_step step;
    int levels, unused;
};

#define even_levels_BUFFERS(X) TF_FLOW_BUFFERS(X) X(OUT, alike)
#define even_convection_BUFFERS convection_BUFFERS
#define even_convection_args transport_args

#ifdef TF_DEVICE
TF_KERNEL_DATA(even_levels);
TF_KERNEL_DATA(even_convection);

/* Its extent is one point. */
TF_DEVICE void even_levels(const struct even_levels *d)
{
    struct flow f = FLOW_OF(d);
    f.nk = d->args.levels;
    FOR_ROWS (j, last, d) {
        real below = splat(1);
        for (offset k = f.nk - 1; k >= last; k--) {
            const real volume = cell_volume(&f, 0, j, k);
            const struct face far = level_face(&f, 0, j, k + 1, false);
            const struct elimination e = eliminate(volume, far.conductance, below);
            real row[ALIKE_ENTRIES] = {volume, below = e.volume, e.weight, e.share};
            for (int axis = TF_X; axis <= TF_Y; axis++) {
                const struct face face = side_face(&f, axis, 0, j, k, true);
                row[ALIKE_TRANSPORT + axis] = face.transport;
                row[ALIKE_REACH + axis] = face.reach;
                row[ALIKE_CONDUCTANCE + axis] = face.conductance;
                row[ALIKE_COURANT + axis] = face.courant;
            }
            row[ALIKE_PER_VOLUME] = f.step.dt / volume;
            row[ALIKE_MIXING] = level_face(&f, 0, j, k, false).mixing / volume;
            row[ALIKE_MIXING + 1] = far.mixing / volume;
            for (int n = 0; n < ALIKE_ENTRIES; n++)
                column_entry(d->alike, k, n) = lane(row[n], 0);
        }
    }
}

/* The faces along one axis of one level. */
struct stream {
    double transport, reach, conductance;
    offset step;
};

TF_DEVICE struct stream stream_of(const struct convection *d, const struct flow *f, int axis,
                                  offset k)
{
    const struct stream s = {
        column_entry(d->alike, k, ALIKE_TRANSPORT + axis),
        f->step.advection == TF_UPWIND ? 0 : column_entry(d->alike, k, ALIKE_REACH + axis),
        column_entry(d->alike, k, ALIKE_CONDUCTANCE + axis), axis == TF_X ? 1 : d->q.row};
    return s;
}

/* After the cell q, given the slopes on both sides. */
TF_DEVICE real stream_flux(const struct flow *f, struct stream s, bool forward, TF_POINTER_IN q,
                           real before, real after)
{
    const real m = load(q + s.step) - load(q),
               l = forward ? load(q) - load(q - s.step) : load(q + 2 * s.step) - load(q + s.step);
    const real rise = !is_spline(f) ? half_slope(l, m)
                      : forward     ? spline_rise(l, m, before, after)
                                    : spline_rise(l, m, after, before);
    return fused(splat(s.reach), rise,
                 fused(splat(-s.conductance), m, s.transport * load(forward ? q : q + s.step)));
}

/* A value for each column or face along a slab. */
struct along {
    double of[TF_STRIP + 2 * TF_LANES];
} __attribute__((aligned(8 * TF_LANES)));

TF_DEVICE real slope_at(const struct flow *f, TF_POINTER_IN q, offset step)
{
    return is_spline(f) ? spline_slope(load(q) - load(q - step), load(q + step) - load(q))
                        : splat(0);
}

/* What a row leaves for the next one north. */
struct southern {
    struct along flux, slope;
};

/* The slopes of level k along x and of the next row along y; and x after the explicit mixing. */
TF_DEVICE void find_slopes(const struct convection *d, const struct flow *f, const struct slab *s,
                           offset tracer, offset k, struct along *along_x, struct along *along_y)
{
    TF_POINTER_IN q = place(d->q, tracer, s->i, s->j, k);
    const offset row = d->q.row, down = k > 0 ? -d->q.level : 0,
                 up = k + 1 < d->nk ? d->q.level : 0;
    const real from_below = splat(column_entry(d->alike, k, ALIKE_MIXING)),
               from_above = splat(column_entry(d->alike, k, ALIKE_MIXING + 1));
    const double ageing = rate(d, tracer, RATE_AGEING);
    FOR_CELLS (i, *s) {
        const real own = load(q + i), aged = own + ageing;
        store(along_x->of + i, slope_at(f, q + i - 1, 1));
        store(along_y->of + i, slope_at(f, q + i + row, row));
        store(tracer_slot(*s, 0, i, k), is_ab2(f)
                                            ? fused(from_below, load(q + i + down) - own,
                                                    fused(from_above, load(q + i + up) - own, aged))
                                            : aged);
        expect(d->q, tracer, s->i + i, s->j + 2, k);
    }
    FOR_ALONG (i, 2)
        store(along_x->of + s->width + i, slope_at(f, q + s->width + i - 1, 1));
}

/* Leaves in `lost`, which comes with the next row's slopes, what each cell loses along y. Each loop
 * asks ahead for one of the fields, this one for where the result goes. */
TF_DEVICE void flow_north(const struct flow *f, const struct slab *s, struct stream y, bool forward,
                          TF_POINTER_IN q, TF_POINTER_IN result, struct southern *south,
                          struct along *lost)
{
    if (!TF_KEEPS || s->j == 0)
        FOR_CELLS (i, *s) {
            store(south->slope.of + i, slope_at(f, q + i, y.step));
            store(south->flux.of + i,
                  stream_flux(f, y, forward, q + i - y.step, slope_at(f, q + i - y.step, y.step),
                              load(south->slope.of + i)));
        }
    FOR_CELLS (i, *s) {
        const real slope = load(lost->of + i),
                   north = stream_flux(f, y, forward, q + i, load(south->slope.of + i), slope);
        store(lost->of + i, north - load(south->flux.of + i));
        store(south->flux.of + i, north);
        store(south->slope.of + i, slope);
        prefetch(result + i);
    }
}

/* In several loops, since a core overlaps more turns of a short one. Each slope is found once. */
TF_DEVICE void advance_level(const struct convection *d, const struct flow *f, const struct slab *s,
                             offset tracer, offset k, struct southern *south)
{
    TF_POINTER_IN q = place(d->q, tracer, s->i, s->j, k);
    const struct stream x = stream_of(d, f, TF_X, k), y = stream_of(d, f, TF_Y, k);
    struct along slopes, northward, west;
    find_slopes(d, f, s, tracer, k, &slopes, &northward);
    WITH_FLAG(
        forward, y.transport >= 0,
        flow_north(f, s, y, forward, q, place(d->next, tracer, s->i, s->j, k), south, &northward));
    WITH_FLAG(
        forward, x.transport >= 0, FOR_ALONG (i, s->width + 1) {
            store(west.of + i, stream_flux(f, x, forward, q + i - 1, load(slopes.of + i),
                                           load(slopes.of + i + 1)));
            if (is_ab2(f))
                expect(d->history, tracer, s->i + i, s->j, k);
        });
    const real per_volume = splat(-column_entry(d->alike, k, ALIKE_PER_VOLUME));
    const struct memory memory = memory_of(d, tracer);
    FOR_CELLS (i, *s) {
        real lost = (load(west.of + i + 1) - load(west.of + i)) + load(northward.of + i);
        if (is_ab2(f))
            lost = remember(memory, lost, place(d->history, tracer, s->i + i, s->j, k));
        store(tracer_slot(*s, 0, i, k), fused(per_volume, lost, load(tracer_slot(*s, 0, i, k))));
    }
}

TF_DEVICE void advance_levels(const struct convection *d, struct flow f, const struct slab *s,
                              offset tracer, struct southern *south, bool spline, bool ab2)
{
    f.step.advection = spline ? TF_SPLINE : f.step.advection == TF_UPWIND ? TF_UPWIND : TF_MUSCL;
    f.step.scheme = ab2 ? TF_AB2 : TF_EULER;
    for (offset k = s->top; k < s->bottom; k++)
        advance_level(d, &f, s, tracer, k, kept(south, k));
}

/* The barriers stay outside the branches, where PoCL miscompiles them. */
TF_DEVICE void even_convection(const struct even_convection *d)
{
    const struct convection all = {STEP_OF(d) TF_FURTHER_BUFFERS(TF_SOURCE_VIEW)};
    const struct flow f = FLOW_OF(d);
    for (int tracer = 0; tracer < f.step.tracers; tracer++) {
        const struct batch b = {tracer, 1};
        FOR_EVEN_SLABS (s, (&all)) {
            KEPT(struct southern, south, s, d);
            WITH_FLAG(spline, is_spline(&f),
                      WITH_FLAG(ab2, is_ab2(&f),
                                advance_levels(&all, f, &s, tracer, south, spline, ab2)));
            SYNC();
            if (s.solver)
                advance_columns(&all, &f, &s, b);
            tend_sides(&all, &f, &s, b, true);
            SYNC();
        }
    }
}

#endif
#endif
