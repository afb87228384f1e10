/* Copies the columns that other tiles need from a tile into its small edge buffer. */
#ifndef TF_CODELETS_PACK_H
#define TF_CODELETS_PACK_H

#include "kernel.h"

/* The table `columns` holds these for each column of the edge. */
enum { PACK_I, PACK_J, PACK_ENTRIES };

struct pack_args {
    int components;
};

#define pack_BUFFERS(X) X(IN, columns) X(IN, field) X(OUT, edge)

#ifdef TF_DEVICE
TF_KERNEL_DATA(pack);

TF_DEVICE void pack(const struct pack *d)
{
    FOR_POINTS (n, row, k, d) {
        const offset i = (offset)entry(d->columns, n * PACK_ENTRIES + PACK_I);
        const offset j = (offset)entry(d->columns, n * PACK_ENTRIES + PACK_J);
        for (int c = 0; c < d->args.components; c++)
            *place(d->edge, c, n, row, k) = *place(d->field, c, i, j, k);
    }
}

#endif
#endif
