/* The step of transport.h where nothing varies along a level: flat ground, a wind and diffusivities
 * that are constants or profiles, and open sides. The air then has no vertical motion, and all that
 * the step needs to know of a level goes into a small table, which `even_levels` makes. */
#ifndef TF_CODELETS_EVEN_H
#define TF_CODELETS_EVEN_H

#include "processes.h"
#include "sides.h"

/* More entries for each level. Along each axis U, and the reach and K with its sign; then dt / V,
 * and the explicit mixing through the level's two faces, over V. */
enum {
    ALIKE_TRANSPORT = ALIKE_COLUMN_ENTRIES,
    ALIKE_REACH = ALIKE_TRANSPORT + 2,
    ALIKE_CONDUCTANCE = ALIKE_REACH + 2,
    ALIKE_PER_VOLUME = ALIKE_CONDUCTANCE + 2,
    ALIKE_MIXING,
    ALIKE_ENTRIES = ALIKE_MIXING + 2
};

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
                row[ALIKE_REACH + axis] = pick(face.transport >= 0, face.reach, -face.reach);
                row[ALIKE_CONDUCTANCE + axis] =
                    pick(face.transport >= 0, face.conductance, -face.conductance);
            }
            row[ALIKE_PER_VOLUME] = f.step.dt / volume;
            row[ALIKE_MIXING] = level_face(&f, 0, j, k, false).mixing / volume;
            row[ALIKE_MIXING + 1] = far.mixing / volume;
            for (int n = 0; n < ALIKE_ENTRIES; n++)
                column_entry(d->alike, k, n) = lane(row[n], 0);
        }
    }
}

/* The faces along one axis of one level. Knowing the wind's direction, it reads cells in that
 * order. */
struct stream {
    double transport, reach, conductance;
    offset upstream,
        step; /* from the cell before a face to the one upstream of it, and on downstream */
};

TF_DEVICE struct stream stream_of(const struct convection *d, const struct flow *f, int axis,
                                  offset k)
{
    const offset step = axis == TF_X ? 1 : d->q.row;
    const double transport = column_entry(d->alike, k, ALIKE_TRANSPORT + axis);
    const struct stream s = {
        transport,
        f->step.advection == TF_UPWIND ? 0 : column_entry(d->alike, k, ALIKE_REACH + axis),
        column_entry(d->alike, k, ALIKE_CONDUCTANCE + axis), transport >= 0 ? 0 : step,
        transport >= 0 ? step : -step};
    return s;
}

TF_DEVICE real stream_flux(const struct flow *f, struct stream s, TF_POINTER_IN before)
{
    TF_POINTER_IN q = before + s.upstream;
    const real near = load(q), beyond = load(q + s.step), l = near - load(q - s.step),
               m = beyond - near;
    const real rise =
        is_spline(f) ? spline_rise(l, m, load(q + 2 * s.step) - beyond) : half_slope(l, m);
    return (s.transport * near - s.conductance * m) + s.reach * rise;
}

TF_DEVICE void advance_level(const struct convection *d, const struct flow *f, const struct slab *s,
                             offset tracer, offset k, double *south)
{
    const struct stream eastward = stream_of(d, f, TF_X, k), northward = stream_of(d, f, TF_Y, k);
    TF_POINTER_IN q = place(d->q, tracer, s->i, s->j, k);
    double west[TF_STRIP + TF_LANES] __attribute__((aligned(8 * TF_LANES)));
    if (!TF_KEEPS || s->j == 0)
        FOR_CELLS (i, *s)
            store(south + i, stream_flux(f, northward, q + i - d->q.row));
    FOR_FACES (i, *s, k) {
        store(west + i, stream_flux(f, eastward, q + i - 1));
        expect(d->q, tracer, s->i + i, s->j + 2, k);
        if (is_ab2(f))
            expect(d->history, tracer, s->i + i, s->j, k);
    }

    const offset down = k > 0 ? -d->q.level : 0, up = k + 1 < d->nk ? d->q.level : 0;
    const double from_below = column_entry(d->alike, k, ALIKE_MIXING),
                 from_above = column_entry(d->alike, k, ALIKE_MIXING + 1);
    const double per_volume = column_entry(d->alike, k, ALIKE_PER_VOLUME),
                 ageing = rate(d, tracer, RATE_AGEING);
    const struct memory memory = memory_of(d, tracer);
    FOR_CELLS (i, *s) {
        const real north = stream_flux(f, northward, q + i), own = load(q + i);
        real lost = (load(west + i + 1) - load(west + i)) + (north - load(south + i)),
             gain = splat(ageing);
        store(south + i, north);
        if (is_ab2(f)) {
            lost = remember(memory, lost, place(d->history, tracer, s->i + i, s->j, k));
            gain = gain + (from_below * (load(q + i + down) - own) +
                           from_above * (load(q + i + up) - own));
        }
        store(tracer_slot(*s, 0, i, k), own + (gain - per_volume * lost));
    }
}

struct south_faces {
    double of[TF_STRIP];
};

TF_DEVICE void advance_evenly(const struct convection *d, int tracer, bool spline, bool ab2)
{
    struct flow f = FLOW_OF(d);
    f.step.advection = spline ? TF_SPLINE : f.step.advection == TF_UPWIND ? TF_UPWIND : TF_MUSCL;
    f.step.scheme = ab2 ? TF_AB2 : TF_EULER;
    const struct batch b = {tracer, 1};
    FOR_SLABS (s, d, d->map, 1) {
        KEPT(struct south_faces, south, s, d);
        s.even = true;
        for (offset k = s.top; k < s.bottom; k++)
            advance_level(d, &f, &s, tracer, k, kept(south, k)->of);
        SYNC();
        if (s.solver)
            advance_columns(d, &f, &s, b);
        tend_sides(d, &f, &s, b, true);
        SYNC();
    }
}

TF_DEVICE void even_convection(const struct even_convection *d)
{
    const struct convection all = {STEP_OF(d) TF_FURTHER_BUFFERS(TF_SOURCE_VIEW)};
    const struct tf_step step = d->args.step;
    for (int tracer = 0; tracer < step.tracers; tracer++)
        WITH_FLAG(spline, step.advection == TF_SPLINE,
                  WITH_FLAG(ab2, step.scheme == TF_AB2, advance_evenly(&all, tracer, spline, ab2)));
}

#endif
#endif
