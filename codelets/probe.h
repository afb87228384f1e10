/* Copies each tracer's value in a few cells into one row of a logbook. The extent is cells by
 * tracers. */
#ifndef TF_CODELETS_PROBE_H
#define TF_CODELETS_PROBE_H

#include "kernel.h"

/* The table `cells` holds these for each. */
enum { PROBE_I, PROBE_J, PROBE_K, PROBE_ENTRIES };

struct probe_args {
    int sample;
};

#define probe_BUFFERS(X) X(IN, cells) X(IN, q) X(INOUT, logbook)

#ifdef TF_DEVICE
TF_KERNEL_DATA(probe);

TF_DEVICE void probe(const struct probe *d)
{
    FOR_POINTS (n, row, tracer, d) {
        TF_POINTER_IN cell = &entry(d->cells, n * PROBE_ENTRIES);
        *place(d->logbook, d->args.sample, tracer * d->ni + n, row, 0) = *place(
            d->q, tracer, (offset)cell[PROBE_I], (offset)cell[PROBE_J], (offset)cell[PROBE_K]);
    }
}

#endif
#endif
