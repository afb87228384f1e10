/* The two ends of a flow's correction; the elliptic solver lies between them.
 *
 *     outflows: what leaves each column sideways, and the kinetic energy at its east and north
 * faces correct:  U = the stored U + e3 change, which adds one velocity to all levels of a face
 *
 * The second takes the faces on a tile's south and west edges too, so its extent is one more each
 * way. */
#ifndef TF_CODELETS_CORRECT_H
#define TF_CODELETS_CORRECT_H

#include "faces.h"

enum { COLUMN_OUTFLOW, COLUMN_ENERGY, COLUMN_COMPONENTS };

struct outflows_args {
    int none;
};
#define correct_args outflows_args

#define outflows_BUFFERS(X) X(IN, map) X(IN, e3u) X(IN, e3v) X(IN, stored) X(INOUT, columns)
#define correct_BUFFERS(X)                                                                         \
    X(IN, map) X(IN, e3u) X(IN, e3v) X(IN, change) X(IN, stored) X(INOUT, transports)

#ifdef TF_DEVICE
TF_KERNEL_DATA(outflows);
TF_KERNEL_DATA(correct);

#define side_thickness(d, axis, i, j, k)                                                           \
    ((axis) == TF_X ? sample((d)->e3u, 0, i, j, k) : sample((d)->e3v, 0, i, j, k))

TF_DEVICE void outflows(const struct outflows *d)
{
    FOR_SLABS (s, d, d->map, 0)
        for (offset k = 0; k < s.depth; k++)
            FOR_WET (n, s, k) {
                const offset i = s.i + n;
                real outflow = k > 0 ? at(d->columns, COLUMN_OUTFLOW, i, s.j, 0) : splat(0),
                     energy = k > 0 ? at(d->columns, COLUMN_ENERGY, i, s.j, 0) : splat(0);
                UNROLLED
                for (int axis = TF_X; axis <= TF_Y; axis++) {
                    const real transport = at(d->stored, axis, i, s.j, k);
                    outflow = outflow + net_outflow(d->stored, axis, i, s.j, k);
                    energy = energy + transport * transport /
                                          (at(d->map, MAP_FACE_ASPECT + axis, i, s.j, 0) *
                                           side_thickness(d, axis, i, s.j, k));
                }
                store(place(d->columns, COLUMN_OUTFLOW, i, s.j, 0), outflow);
                store(place(d->columns, COLUMN_ENERGY, i, s.j, 0), energy);
            }
}

TF_DEVICE void correct(const struct correct *d)
{
    FOR_REGISTERS (column, row, k, d) {
        const offset i = column - 1, j = row - 1;
        UNROLLED
        for (int axis = TF_X; axis <= TF_Y; axis++) {
            const real levels = keep(columns_from(column) < (double)d->ni,
                                     at(d->map, MAP_FACE_LEVELS + axis, i, j, 0));
            store(place(d->transports, axis, i, j, k),
                  at(d->stored, axis, i, j, k) +
                      keep((at(d->map, MAP_FACE_TOP + axis, i, j, 0) <= (double)k) &
                               ((double)k < levels),
                           side_thickness(d, axis, i, j, k) * at(d->change, axis, i, j, 0)));
        }
    }
}

#endif
#endif
