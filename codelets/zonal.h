/* A tile's share of the zonal integrals: sums along each row and level, of what its cells hold and
 * of what crosses their north faces. Needs a halo of 2. */
#ifndef TF_CODELETS_ZONAL_H
#define TF_CODELETS_ZONAL_H

#include "total.h"

/* Components of `sums`: for each region, one group for the water and then one for each tracer. The
 * water's content is its volume, and its advective flux the transport. */
enum { ZONAL_CONTENT, ZONAL_ADVECTIVE, ZONAL_DIFFUSIVE, ZONAL_TERMS };

struct zonal_args {
    struct tf_step step;
    int regions, unused;
};

#define zonal_BUFFERS(X) TF_FLOW_BUFFERS(X) X(IN, regions) X(IN, q) X(OUT, sums)

#ifdef TF_DEVICE
TF_KERNEL_DATA(zonal);

TF_DEVICE struct line group_line(const struct zonal *d, int group, offset i, offset j, offset k)
{
    const struct line water = {splat(1), splat(1), splat(1), splat(1)};
    return group ? side_line(d->q, group - 1, TF_Y, i, j, k) : water;
}

TF_DEVICE void zonal_row(const struct zonal *d, const struct flow *f, int region, int group,
                         offset j, offset k)
{
    struct sum sums[ZONAL_TERMS];
    UNROLLED
    for (int pass = 0; pass < 2; pass++) {
        for (int term = 0; term < ZONAL_TERMS; term++)
            sum_begin(&sums[term], pass);
        for (offset i = 0; i < d->ni; i += TF_LANES) {
            const mask own = counted(d->regions, region, d->ni, i, j, k);
            const struct face face = side_face(f, TF_Y, i, j, k, false);
            const struct line q = group_line(d, group, i, j, k);
            const real advective = f->step.advection == TF_CENTRED
                                       ? face.transport * 0.5 * (q.before + q.after)
                                       : advective_flux(f, face, q);
            sum_add(&sums[ZONAL_CONTENT], pass, keep(own, q.before * cell_volume(f, i, j, k)));
            sum_add(&sums[ZONAL_ADVECTIVE], pass, keep(own, advective));
            sum_add(&sums[ZONAL_DIFFUSIVE], pass, keep(own, diffusive_flux(face, q)));
        }
    }
    const int first = (region * (1 + f->step.tracers) + group) * ZONAL_TERMS;
    for (int term = 0; term < ZONAL_TERMS; term++)
        sum_store(&sums[term], place(d->sums, first + term, 0, j, k));
}

TF_DEVICE void zonal(const struct zonal *d)
{
    const struct flow f = FLOW_OF(d);
    FOR_ROWS (j, k, d)
        for (int region = 0; region < d->args.regions; region++)
            for (int group = 0; group <= f.step.tracers; group++)
                zonal_row(d, &f, region, group, j, k);
}

#endif
#endif
