/* Takes the gradient of a potential from the velocity on every level: U -= e3 (width / distance)
 * (psi beyond - psi). It takes the faces on a tile's south and west edges too, so its extent is one
 * more each way. */
#ifndef TF_CODELETS_CORRECT_H
#define TF_CODELETS_CORRECT_H

#include "faces.h"

struct correct_args {
    int none;
};

#define correct_BUFFERS(X) X(IN, map) X(IN, e3u) X(IN, e3v) X(IN, psi) X(INOUT, transports)

#ifdef TF_DEVICE
TF_KERNEL_DATA(correct);

TF_DEVICE void correct(const struct correct *d)
{
    FOR_REGISTERS (column, row, k, d) {
        const offset i = column - 1, j = row - 1;
        UNROLLED
        for (int axis = TF_X; axis <= TF_Y; axis++) {
            TF_POINTER_OUT transport = place(d->transports, axis, i, j, k);
            const real e3 = axis == TF_X ? sample(d->e3u, 0, i, j, k) : sample(d->e3v, 0, i, j, k);
            const real rise = at(d->psi, 0, i + 1 - axis, j + axis, 0) - at(d->psi, 0, i, j, 0);
            const real levels = keep(columns_from(column) < (double)d->ni,
                                     at(d->map, MAP_FACE_LEVELS + axis, i, j, 0));
            store(transport,
                  load(transport) - keep(splat((double)k) < levels,
                                         e3 * at(d->map, MAP_FACE_ASPECT + axis, i, j, 0) * rise));
        }
    }
}

#endif
#endif
