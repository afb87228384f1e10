/* Adds to a tile's row sums those of the tiles beside it. */
#ifndef TF_CODELETS_COMBINE_H
#define TF_CODELETS_COMBINE_H

#include "sum.h"

struct combine_args {
    int components, sources;
};

#define combine_BUFFERS(X) TF_SOURCE_BUFFERS(X) X(INOUT, sums)

#ifdef TF_DEVICE
TF_KERNEL_DATA(combine);

TF_DEVICE void combine(const struct combine *d)
{
    const struct input sources[TF_SOURCES] = {TF_SOURCE_BUFFERS(TF_SOURCE_VIEW)};
    FOR_ROWS (j, k, d)
        for (int c = 0; c < d->args.components; c++) {
            TF_POINTER_OUT sum = place(d->sums, c, 0, j, k);
            for (int n = 0; n < d->args.sources; n++)
                SUM_MERGE(sum, place(sources[n], c, 0, j, k));
        }
}

#endif
#endif
