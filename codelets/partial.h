/* Differences beside partial cells, taken at one depth as in NEMO 4. Takes a margin of 2.
 *
 * At a face's last level the cell with the deeper centre is interpolated to the other's, from the
 * cell above it. Under an ice shelf the same is done at the first level, from the cell below.
 * The map `steps` of sea.h takes what that adds to the plain difference. */
#ifndef TF_CODELETS_PARTIAL_H
#define TF_CODELETS_PARTIAL_H

#include "seawater.h"

struct partial_args {
    struct tf_sea sea;
    int components;
    int strata; /* whether `q` is those; the density's then follows from T and S */
};

#define partial_BUFFERS(X) TF_SEA_BUFFERS(X) X(IN, q) X(INOUT, steps)

#ifdef TF_DEVICE
TF_KERNEL_DATA(partial);

/* A partial cell's centre divides it as a whole cell's does. One under ice hangs from its bottom.
 */
TF_DEVICE real centre_depth(struct sea sea, offset i, offset j, real k)
{
    const real top = of_levels(sea, k, LEVEL_TOP), bottom = of_levels(sea, k + 1, LEVEL_TOP),
               roof = on_map(sea, MAP_TOP, i, j);
    const real anchor = pick((k == roof) & (roof > 0), bottom, top);
    return between(anchor, of_levels(sea, k, LEVEL_CENTRE),
                   at_levels(sea, sea.f->e3t, 0, i, j, k) / (bottom - top));
}

/* How far a cell's value goes towards that at level `inner`, to stand at a depth. */
TF_DEVICE real share_towards(struct sea sea, offset i, offset j, real k, real inner, real depth)
{
    const real own = centre_depth(sea, i, j, k);
    return keep((inner >= on_map(sea, MAP_TOP, i, j)) & (inner < on_coast(sea, COAST_LEVELS, i, j)),
                (depth - own) / (centre_depth(sea, i, j, inner) - own));
}

TF_DEVICE real shift_of(struct sea sea, struct input q, offset c, offset i, offset j, real k,
                        real inner)
{
    return at_levels(sea, q, c, i, j, inner) - at_levels(sea, q, c, i, j, k);
}

TF_DEVICE real mean_at_levels(struct sea sea, struct input q, offset c, int axis, offset i,
                              offset j, real k)
{
    return 0.5 * (at_levels(sea, q, c, i, j, k) + at_levels(sea, q, c, ALONG(axis, 1, i, j), k));
}

TF_DEVICE void find_step(const struct partial *d, struct sea sea, int axis, bool floor, offset i,
                         offset j)
{
    const real first = on_map(sea, MAP_FACE_TOP + axis, i, j),
               last = on_coast(sea, COAST_FACE_LEVELS + axis, i, j) - 1;
    const mask applies = (last >= first) & (floor ? last >= 0 : (first > 0) & (last > first));
    const real k = floor ? last : first, inner = floor ? k - 1 : k + 1;
    const real here = centre_depth(sea, i, j, k),
               there = centre_depth(sea, ALONG(axis, 1, i, j), k);
    const real depth = floor ? least(here, there) : most(here, there),
               before = share_towards(sea, i, j, k, inner, depth),
               after = share_towards(sea, ALONG(axis, 1, i, j), k, inner, depth);
    TF_POINTER_OUT steps = place(d->steps, (floor ? STEP_FLOOR : STEP_ROOF) + axis, i, j, 0);
    const long next = STEP_COMPONENTS * d->steps.component;
    for (offset c = 0; c < d->args.components; c++)
        store(steps + c * next,
              keep(applies, after * shift_of(sea, d->q, c, ALONG(axis, 1, i, j), k, inner) -
                                before * shift_of(sea, d->q, c, i, j, k, inner)));
    if (d->args.strata)
        store(steps + STRATA_DENSITY * next,
              keep(applies, mean_at_levels(sea, d->q, STRATA_BETA, axis, i, j, k) *
                                    load(steps + STRATA_SALINITY * next) -
                                mean_at_levels(sea, d->q, STRATA_ALPHA, axis, i, j, k) *
                                    load(steps + STRATA_TEMPERATURE * next)));
}

TF_DEVICE void partial(const struct partial *d)
{
    DECLARE_SEA(d);
    FOR_SLABS (s, d, d->coast, 0)
        for (int end = 0; end < (flow.step.cavities ? 4 : 2) && s.depth > 0; end++)
            FOR_WET (n, s, 0)
                find_step(d, sea, end % 2, end < 2, s.i + n, s.j);
}

#endif
#endif
