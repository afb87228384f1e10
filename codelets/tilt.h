/* What each cell loses because its level is tilted, while lateral diffusion is horizontal.
 *
 * Across a side face the level rises by dz, so the horizontal difference is dq - dz q_z. The main
 * step has the flux -K dq, and its implicit part the vertical flux in dz^2. That leaves
 *
 *     through a side face:    K dz q_z
 *     through a level face:   (mean of K dz dq) / its depth
 *
 * with q_z and the mean taken from the cells on both sides. */
#ifndef TF_CODELETS_TILT_H
#define TF_CODELETS_TILT_H

#include "faces.h"

/* Components of `heights`: the centre's altitude, and 1 over its distance from the centre before.
 */
enum { HEIGHT_CENTRE, HEIGHT_PER_STEP, HEIGHT_COMPONENTS };

/* Arrays of slab scratch: the members of struct sideways. */
enum { TILT_LOST, TILT_UPWARD, TILT_SLOTS };

struct tilt_args {
    struct tf_step step;
    int adds, unused; /* whether other kernels have begun the losses */
};

#define tilt_BUFFERS(X) TF_FLOW_BUFFERS(X) X(IN, heights) X(IN, q) X(INOUT, losses)

#ifdef TF_DEVICE
TF_KERNEL_DATA(tilt);

/* The mean over a cell's level faces, leaving out the ground and the top. */
TF_DEVICE real vertical_gradient(const struct tilt *d, offset t, offset i, offset j, offset k)
{
    const offset low = k > 0 ? k : 1, high = k + 1 < d->nk ? k + 1 : k;
    return 0.5 * ((at(d->q, t, i, j, low) - at(d->q, t, i, j, low - 1)) *
                      at(d->heights, HEIGHT_PER_STEP, i, j, low) +
                  (at(d->q, t, i, j, high) - at(d->q, t, i, j, high - 1)) *
                      at(d->heights, HEIGHT_PER_STEP, i, j, high));
}

/* Over a cell's side faces: what it loses through them, and the sum of K dz dq. */
struct sideways {
    real lost, upward;
};

TF_DEVICE struct sideways sideways(const struct tilt *d, const struct flow *f, offset t, offset i,
                                   offset j, offset k)
{
    const real gradient = vertical_gradient(d, t, i, j, k);
    struct sideways sum = {splat(0), splat(0)};
    UNROLLED
    for (int side = 0; side < 4; side++) {
        const int axis = side / 2, outward = side % 2 ? 1 : -1;
        const offset di = axis == TF_X ? outward : 0, dj = axis == TF_Y ? outward : 0;
        const real lift = side_face(f, axis, i - (di < 0), j - (dj < 0), k, true).conductance *
                          (at(d->heights, HEIGHT_CENTRE, i + di, j + dj, k) -
                           at(d->heights, HEIGHT_CENTRE, i, j, k));
        sum.lost =
            sum.lost + lift * (0.5 * (gradient + vertical_gradient(d, t, i + di, j + dj, k)));
        sum.upward = sum.upward + lift * (at(d->q, t, i + di, j + dj, k) - at(d->q, t, i, j, k));
    }
    return sum;
}

/* Through the level face before level k, for 0 <= k <= nk. */
TF_DEVICE real rising(const struct tilt *d, const struct slab *s, offset i, offset k)
{
    return k == 0 || k == d->nk
               ? splat(0)
               : 0.25 *
                     (load(slot(*s, TILT_UPWARD, i, k - 1)) + load(slot(*s, TILT_UPWARD, i, k))) *
                     at(d->heights, HEIGHT_PER_STEP, s->i + i, s->j, k);
}

TF_DEVICE void tilt(const struct tilt *d)
{
    const struct flow f = FLOW_OF(d);
    for (int t = 0; t < f.step.tracers; t++)
        FOR_SLABS (s, d, d->map, TILT_SLOTS) {
            for (offset k = s.top; k < s.bottom; k++)
                FOR_CELLS (i, s) {
                    const struct sideways level = sideways(d, &f, t, s.i + i, s.j, k);
                    store(slot(s, TILT_LOST, i, k), level.lost);
                    store(slot(s, TILT_UPWARD, i, k), level.upward);
                    expect(d->q, t, s.i + i, s.j + 1, k + 1);
                    expect(d->heights, HEIGHT_CENTRE, s.i + i, s.j + 1, k);
                    expect(d->heights, HEIGHT_PER_STEP, s.i + i, s.j + 1, k + 1);
                }
            SYNC();
            for (offset k = s.top; k < s.bottom; k++)
                FOR_CELLS (i, s)
                    store(place(d->losses, t, s.i + i, s.j, k),
                          load(slot(s, TILT_LOST, i, k)) +
                              (rising(d, &s, i, k + 1) - rising(d, &s, i, k)) +
                              (d->args.adds ? at(d->losses, t, s.i + i, s.j, k) : splat(0)));
            SYNC();
        }
}

#endif
#endif
