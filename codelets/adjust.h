/* Non-penetrative convective adjustment (Madec et al. 1991).
 *
 * An unstable face starts a block, which grows up through neutral faces and down through those that
 * are not stable. The block takes its means, of alpha and beta too, and the search goes on until
 * the column is stable. Every tracer is mixed in the same blocks. */
#ifndef TF_CODELETS_ADJUST_H
#define TF_CODELETS_ADJUST_H

#include "seawater.h"

#define TF_NEUTRAL 1e-14 /* N2 [1/s2] */
#define TF_MOST_SWEEPS 399

struct adjust_args {
    struct tf_sea sea;
};

#define adjust_BUFFERS(X) TF_SEA_BUFFERS(X) X(INOUT, strata) X(INOUT, q)

#ifdef TF_DEVICE
TF_KERNEL_DATA(adjust);

/* One column, since each has blocks of its own. */
struct stack {
    offset i, j, top, end;
};

#define in_stack(field, c, stack, k)                                                               \
    (*place(field, c, (stack).i & (field).column_mask, (stack).j, k))

TF_DEVICE struct parcel parcel_in(const struct adjust *d, struct stack stack, offset k)
{
    const struct parcel parcel = {splat(in_stack(d->strata, STRATA_ALPHA, stack, k)),
                                  splat(in_stack(d->strata, STRATA_BETA, stack, k)),
                                  splat(in_stack(d->strata, STRATA_TEMPERATURE, stack, k)),
                                  splat(in_stack(d->strata, STRATA_SALINITY, stack, k))};
    return parcel;
}

/* As a departure from the first cell, so that a uniform tracer is kept exactly. */
TF_DEVICE void mix_block(const struct adjust *d, struct output field, offset c, struct stack block)
{
    const double first = in_stack(field, c, block, block.top);
    double thickness = 0, departure = 0;
    for (offset k = block.top; k < block.end; k++) {
        thickness += in_stack(d->e3t, 0, block, k);
        departure += in_stack(d->e3t, 0, block, k) * (in_stack(field, c, block, k) - first);
    }
    const double mean = first + departure / thickness;
    for (offset k = block.top; k < block.end; k++)
        in_stack(field, c, block, k) = mean;
}

/* Returns the face at the bottom of the block that grows from face k. */
TF_DEVICE offset overturn(const struct adjust *d, struct sea sea, struct stack column, offset k)
{
    struct stack block = {column.i, column.j, k - 1, k + 1};
    while (block.top > column.top &&
           fabs(in_stack(d->strata, STRATA_N2, column, block.top)) < TF_NEUTRAL)
        block.top--;
    while (block.end < column.end &&
           in_stack(d->strata, STRATA_N2, column, block.end) <= TF_NEUTRAL)
        block.end++;
    for (offset c = STRATA_ALPHA; c <= STRATA_SALINITY; c++)
        mix_block(d, d->strata, c, block);
    for (offset c = 0; c < sea.f->step.tracers; c++)
        mix_block(d, d->q, c, block);
    for (offset face = block.top; face <= block.end; face++)
        if (face > column.top && face < column.end)
            in_stack(d->strata, STRATA_N2, column, face) =
                lane(buoyancy_step(sea, parcel_in(d, column, face - 1), parcel_in(d, column, face),
                                   face),
                     0) /
                in_stack(d->e3w, 0, column, face);
    return block.end;
}

TF_DEVICE void adjust_column(const struct adjust *d, struct sea sea, offset i, offset j)
{
    const struct stack column = {i, j, (offset)*place(d->map, MAP_TOP, i, j, 0),
                                 (offset)*place(d->coast, COAST_LEVELS, i, j, 0)};
    bool mixed = true;
    for (int sweep = 0; sweep < TF_MOST_SWEEPS && mixed; sweep++) {
        mixed = false;
        for (offset k = column.top + 1; k < column.end; k++)
            if (in_stack(d->strata, STRATA_N2, column, k) < -TF_NEUTRAL) {
                k = overturn(d, sea, column, k);
                mixed = true;
            }
    }
}

TF_DEVICE void adjust(const struct adjust *d)
{
    DECLARE_SEA(d);
    FOR_SLABS (s, d, d->coast, 0) {
        double weakest[TF_STRIP];
        FOR_CELLS (n, s)
            store(weakest + n, splat(0));
        for (offset k = 1; k < s.depth; k++)
            FOR_WET (n, s, k)
                store(weakest + n,
                      least(at(d->strata, STRATA_N2, s.i + n, s.j, k), load(weakest + n)));
        for (offset n = 0; n < s.width && s.i + n < d->ni; n++)
            if (weakest[n] < -TF_NEUTRAL)
                adjust_column(d, sea, s.i + n, s.j);
    }
}

#endif
#endif
