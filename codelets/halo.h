/* Fills a tile's halo from the edge buffers of the tiles around it, and perhaps its own. */
#ifndef TF_CODELETS_HALO_H
#define TF_CODELETS_HALO_H

#include "kernel.h"

/* The table `columns` holds these for each column of the halo: where it lies, which source has it,
 * where in that source, and how many columns from it on lie side by side in both. */
enum { HALO_I, HALO_J, HALO_SOURCE, HALO_POSITION, HALO_RUN, HALO_ENTRIES };

struct halo_args {
    int components;
};

#define halo_BUFFERS(X) TF_SOURCE_BUFFERS(X) X(IN, columns) X(INOUT, field)

#ifdef TF_DEVICE
TF_KERNEL_DATA(halo);

TF_DEVICE void halo(const struct halo *d)
{
    const struct input sources[TF_SOURCES] = {TF_SOURCE_BUFFERS(TF_SOURCE_VIEW)};
    FOR_REGISTERS (first, row, k, d)
        for (offset n = first, whole = 0; !whole && n < first + TF_LANES && n < d->ni; n++) {
            TF_POINTER_IN column = &entry(d->columns, n * HALO_ENTRIES);
            const struct input edge = sources[(int)column[HALO_SOURCE]];
            whole = n == first && column[HALO_RUN] >= TF_LANES;
            for (int c = 0; c < d->args.components; c++) {
                prefetch(place(d->field, c, (offset)column[HALO_I], (offset)column[HALO_J], k + 1));
                copy_lanes(place(d->field, c, (offset)column[HALO_I], (offset)column[HALO_J], k),
                           place(edge, c, (offset)column[HALO_POSITION], row, k), whole);
            }
        }
}

#endif
#endif
