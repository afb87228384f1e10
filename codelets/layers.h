/* Layers of shallow water on a longitude-latitude C grid: what the dynamics' kernels share.
 *
 * h lies at centres, u on east faces and v on north faces. Leapfrog needs the state one step ago;
 * it is kept as the change since then. That of h is kept as the volumes that crossed the faces too,
 * so that every change of h is a divergence, and the tracers can follow it exactly. */
#ifndef TF_CODELETS_LAYERS_H
#define TF_CODELETS_LAYERS_H

#include "faces.h"

/* Components of the state. Add the axis for a face. */
enum {
    STATE_H,
    STATE_VELOCITY,
    STATE_CHANGE = STATE_VELOCITY + 2, /* add STATE_H, or STATE_VELOCITY and the axis */
    STATE_CROSSED = STATE_CHANGE + 3,
    STATE_COMPONENTS = STATE_CROSSED + 2
};

/* Components of the explicit part of a step: for each axis a velocity, and a volume that crosses.
 */
enum { EXPLICIT_VELOCITY, EXPLICIT_CROSSING = 2, EXPLICIT_COMPONENTS = 4 };

/* Components of the map `planet`: g times the ground's height, and f at north-east corners. */
enum { PLANET_GEOPOTENTIAL, PLANET_CORIOLIS, PLANET_COMPONENTS };

/* The table `parallels` holds these for each row from -2 on, and zeros beyond the poles. */
enum {
    PARALLEL_AREA,
    PARALLEL_PER_AREA,
    PARALLEL_DX,
    PARALLEL_PER_DX,
    PARALLEL_NORTH_WIDTH,
    PARALLEL_CORNER_PER_AREA,
    PARALLEL_FILTER, /* nu of the polar filter; add 1 for the north faces */
    PARALLEL_ENTRIES = PARALLEL_FILTER + 2
};

/* The table `couplings` holds these nk by nk matrices, and then each layer's greatest thickness H.
 * The Montgomery potential is C h + g b, and H C = Z diag(c^2) Z^-1. */
enum {
    COUPLING_POTENTIAL,  /* C */
    COUPLING_TO_MODES,   /* diag(1 / c^2) Z^-1 */
    COUPLING_FROM_MODES, /* C Z */
    COUPLING_MATRICES
};

struct tf_leap {
    double dt;
    double tau;     /* dt; or half of it in a forward step, which starts leapfrog afresh */
    double asselin; /* 0 in a forward step */
    double viscosity, dy;
    int first_row; /* of the tile */
    int forward;
};

#ifdef TF_DEVICE

#define parallel(d, j, which)                                                                      \
    entry((d)->parallels, ((d)->args.leap.first_row + (j) + TF_HALO) * PARALLEL_ENTRIES + (which))
#define coupling(d, matrix, k, n)                                                                  \
    entry((d)->couplings, ((offset)(matrix) * (d)->nk + (k)) * (d)->nk + (n))
#define greatest_thickness(d, k) coupling(d, COUPLING_MATRICES, 0, k)

/* Of a face: its width, and 1 over the distance across it. A pole has no width. */
#define face_width(d, axis, j)                                                                     \
    ((axis) == TF_X ? (d)->args.leap.dy : parallel(d, j, PARALLEL_NORTH_WIDTH))
#define per_distance(d, axis, j)                                                                   \
    ((axis) == TF_X ? parallel(d, j, PARALLEL_PER_DX) : 1 / (d)->args.leap.dy)

/* What leaves a cell, of two components on its faces. */
TF_DEVICE real outflow_of(TF_POINTER_IN east, offset component, offset row)
{
    return (load(east) - load(east - 1)) + (load(east + component) - load(east + component - row));
}
#define outflow(field, c, i, j, k)                                                                 \
    outflow_of(place(field, c, i, j, k), (offset)(field).component, (field).row)

/* The change since the step before, which a forward step forgets. */
#define remembered(d, c, i, j, k) ((d)->args.leap.forward ? splat(0) : at((d)->state, c, i, j, k))

#define face_thickness(d, axis, i, j, k)                                                           \
    (0.5 * (at((d)->state, STATE_H, i, j, k) +                                                     \
            at((d)->state, STATE_H, (i) + 1 - (axis), (j) + (axis), k)))
#define volume_flux(d, axis, i, j, k)                                                              \
    (face_thickness(d, axis, i, j, k) * at((d)->state, STATE_VELOCITY + (axis), i, j, k) *         \
     face_width(d, axis, j))

#endif
#endif
