/* Work arrays along a whole latitude circle, for kernels that take one circle at a time. */
#ifndef TF_CODELETS_RING_H
#define TF_CODELETS_RING_H

#include "kernel.h"

#define TF_RINGS 10 /* for each circle */
#define TF_RING_LENGTH(nx) (((nx) / TF_WIDEST + 3) * TF_WIDEST)

#ifdef TF_DEVICE

/* The kernel has a buffer `rings`, which a core leaves alone in favour of its own scratch. */
#define ring(d, n, j, k) (circle_space(d, (d)->rings, j, k) + (n) * (offset)TF_RING_LENGTH((d)->ni))

/* The lanes from column i, which may be up to one turn away. */
TF_DEVICE real around(TF_POINTER_IN values, offset nx, offset i)
{
    return load(values + (i < 0 ? i + nx : i >= nx ? i - nx : i));
}

/* Must follow the writing of a ring: repeats its start, so that a register may straddle the seam.
 */
TF_DEVICE void close_ring(TF_POINTER_OUT values, offset nx)
{
    for (offset i = 0; i < TF_LANES - 1; i++)
        values[nx + i] = values[i];
    SYNC();
}

#endif
#endif
