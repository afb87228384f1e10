/* sum += weight (before + after): the trapezoidal rule in time, or with `fresh` a plain copy. */
#ifndef TF_CODELETS_ACCUMULATE_H
#define TF_CODELETS_ACCUMULATE_H

#include "kernel.h"

struct accumulate_args {
    double weight;
    int components;
    int fresh;         /* whether to start from 0, rather than from `sum` */
    int first, stride; /* component c goes to component first + c stride of `sum` */
};

#define accumulate_BUFFERS(X) X(IN, map) X(IN, before) X(IN, after) X(INOUT, sum)

#ifdef TF_DEVICE
TF_KERNEL_DATA(accumulate);

TF_DEVICE void accumulate(const struct accumulate *d)
{
    FOR_SLABS (s, d, d->map, 0)
        for (int c = 0; c < d->args.components; c++)
            for (offset k = 0; k < s.depth && k < d->nk; k++)
                FOR_WET (i, s, k) {
                    TF_POINTER_OUT sum =
                        place(d->sum, d->args.first + c * d->args.stride, s.i + i, s.j, k);
                    const real part = d->args.weight * at(d->before, c, s.i + i, s.j, k) +
                                      d->args.weight * at(d->after, c, s.i + i, s.j, k);
                    store(sum, !d->args.fresh        ? load(sum) + part
                               : d->args.weight == 0 ? splat(0)
                                                     : part);
                }
}

#endif
#endif
