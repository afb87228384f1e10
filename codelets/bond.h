/* Gives the cells that bonds join the mean of one tracer over them, as each step then leaves it. */
#ifndef TF_CODELETS_BOND_H
#define TF_CODELETS_BOND_H

#include "faces.h"

struct bond_args {
    int tracer;
};

#define bond_BUFFERS(X) X(IN, map) X(IN, e3t) X(IN, vertical) X(INOUT, q)

#ifdef TF_DEVICE
TF_KERNEL_DATA(bond);

TF_DEVICE void bond(const struct bond *d)
{
    FOR_SLABS (s, d, d->map, 0) {
        double joined[TF_STRIP]; /* the thickness so far */
        for (offset k = 0; k < s.depth; k++)
            FOR_WET (n, s, k) {
                TF_POINTER_OUT q = place(d->q, d->args.tracer, s.i + n, s.j, k);
                const real own = sample(d->e3t, 0, s.i + n, s.j, k);
                const mask bonded = is_bonded(d->vertical, d->nk, s.i + n, s.j, k);
                store(joined + n, k > 0 ? own + keep(bonded, load(joined + n)) : own);
                if (k > 0)
                    store(q, pick(bonded,
                                  between(load(q - d->q.level), load(q), own / load(joined + n)),
                                  load(q)));
            }
        for (offset k = s.depth - 1; k > 0; k--)
            FOR_WET (n, s, k) {
                TF_POINTER_OUT q = place(d->q, d->args.tracer, s.i + n, s.j, k - 1);
                store(q, pick(is_bonded(d->vertical, d->nk, s.i + n, s.j, k), load(q + d->q.level),
                              load(q)));
            }
    }
}

#endif
#endif
