/* Values at level faces to the fourth order, with no regard to the cells' thickness:
 *
 *     f(k-1) + 4 f(k) + f(k+1) = 3 (q(k-1) + q(k))
 *
 * A column's first and last inner faces take the mean of their cells, and its top the first cell's
 * value. The component of `faces` after the tracers' holds the elimination's weights. */
#ifndef TF_CODELETS_COMPACT_H
#define TF_CODELETS_COMPACT_H

#include "advect.h"

struct compact_args {
    struct tf_sea sea;
};

#define compact_BUFFERS(X) TF_SEA_BUFFERS(X) X(IN, q) X(INOUT, faces)

#ifdef TF_DEVICE
TF_KERNEL_DATA(compact);

TF_DEVICE void eliminate_faces(const struct compact *d, struct sea sea, offset i, offset j,
                               offset k)
{
    const offset tracers = sea.f->step.tracers, above = stored_level(sea, k - 1);
    const mask solved = is_open(sea, TF_Z, i, j, k - 1) & is_open(sea, TF_Z, i, j, k + 1);
    const real weight = keep(solved, 1 / (4 - at(d->faces, tracers, i, j, above)));
    store(place(d->faces, tracers, i, j, k), weight);
    for (offset c = 0; c < tracers; c++) {
        const struct straddle q = straddle(sea, d->q, c, TF_Z, i, j, k);
        const real sum = q.before + q.after;
        store(place(d->faces, c, i, j, k),
              pick(solved, cut_tail((3 * sum - at(d->faces, c, i, j, above)) * weight),
                   if_wet(sea, i, j, k, 0.5 * sum)));
    }
}

TF_DEVICE void compact(const struct compact *d)
{
    DECLARE_SEA(d);
    const offset tracers = flow.step.tracers;
    FOR_SLABS (s, d, d->coast, 0) {
        for (offset k = 0; k < s.depth; k++)
            FOR_WET (n, s, k)
                eliminate_faces(d, sea, s.i + n, s.j, k);
        for (offset k = s.depth - 2; k > 0; k--)
            for (offset c = 0; c < tracers; c++)
                FOR_WET (n, s, k + 1) {
                    TF_POINTER_OUT face = place(d->faces, c, s.i + n, s.j, k);
                    store(face, cut_tail(load(face) - at(d->faces, tracers, s.i + n, s.j, k) *
                                                          load(face + d->faces.level)));
                }
    }
}

#endif
#endif
