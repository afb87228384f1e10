/* Copies the columns that other tiles need from a tile into its small edge buffer. */
#ifndef TF_CODELETS_PACK_H
#define TF_CODELETS_PACK_H

#include "kernel.h"

/* The table `columns` holds these for each column of the edge: where it lies, and how many
 * columns from it on lie side by side. */
enum { PACK_I, PACK_J, PACK_RUN, PACK_ENTRIES };

struct pack_args {
    int components;
};

#define pack_BUFFERS(X) X(IN, columns) X(IN, field) X(OUT, edge)

#ifdef TF_DEVICE
TF_KERNEL_DATA(pack);

TF_DEVICE void pack(const struct pack *d)
{
    FOR_REGISTERS (first, row, k, d)
        for (offset n = first, whole = 0; !whole && n < first + TF_LANES && n < d->ni; n++) {
            TF_POINTER_IN column = &entry(d->columns, n * PACK_ENTRIES);
            whole = n == first && column[PACK_RUN] >= TF_LANES;
            for (int c = 0; c < d->args.components; c++) {
                prefetch(place(d->field, c, (offset)column[PACK_I], (offset)column[PACK_J], k + 1));
                copy_lanes(place(d->edge, c, n, row, k),
                           place(d->field, c, (offset)column[PACK_I], (offset)column[PACK_J], k),
                           whole);
            }
        }
}

#endif
#endif
