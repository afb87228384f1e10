/* Sums each component of a field along the wet cells of each row and level of a tile. */
#ifndef TF_CODELETS_TOTAL_H
#define TF_CODELETS_TOTAL_H

#include "sum.h"

struct total_args {
    int levels;
};

#define total_BUFFERS(X) X(IN, regions) X(IN, field) X(OUT, sums)

#ifdef TF_DEVICE
TF_KERNEL_DATA(total);

/* Whether the lanes from column i are the tile's own cells, and in a region. Each component of
 * `regions` holds how many levels of a column count; region 0 is the whole grid. */
TF_DEVICE mask counted(struct input regions, int region, int ni, offset i, offset j, offset k)
{
    return splat((double)k) < keep(columns_from(i) < (double)ni, at(regions, region, i, j, 0));
}

/* The extent's levels run through the components, which gives a GPU more threads. */
TF_DEVICE void total(const struct total *d)
{
    FOR_ROWS (j, n, d) {
        const offset c = n / d->args.levels, k = n % d->args.levels;
        struct sum sum;
        UNROLLED
        for (int pass = 0; pass < 2; pass++) {
            sum_begin(&sum, pass);
            for (offset i = 0; i < d->ni; i += TF_LANES)
                sum_add(&sum, pass,
                        keep(counted(d->regions, 0, d->ni, i, j, k), at(d->field, c, i, j, k)));
        }
        sum_store(&sum, place(d->sums, c, 0, j, k));
    }
}

#endif
#endif
