/* The list of kernels. Entry points, codelets and submit functions all come from it. */
#ifndef TF_CODELETS_KERNELS_H
#define TF_CODELETS_KERNELS_H

#include "accumulate.h"
#include "bond.h"
#include "combine.h"
#include "continuity.h"
#include "correct.h"
#include "ends.h"
#include "even.h"
#include "halo.h"
#include "leap.h"
#include "multigrid.h"
#include "pack.h"
#include "probe.h"
#include "remap.h"
#include "stability.h"
#include "swell.h"
#include "tendency.h"
#include "tilt.h"
#include "total.h"
#include "transport.h"
#include "zip.h"
#include "zonal.h"

/* X(name, shape, arrays of slab scratch on a GPU) */
#define TF_KERNELS(X)                                                                              \
    X(accelerate, TF_POINTS, 0)                                                                    \
    X(accumulate, TF_COLUMNS, 0)                                                                   \
    X(bond, TF_COLUMNS, 0)                                                                         \
    X(column_ends, TF_COLUMNS, 0)                                                                  \
    X(combine, TF_ROWS, 0)                                                                         \
    X(continuity, TF_COLUMNS, 0)                                                                   \
    X(convection, TF_SLABS, SLOT_TRACERS + TF_GPU_BATCH)                                           \
    X(correct, TF_POINTS, 0)                                                                       \
    X(even_convection, TF_SLABS, 1)                                                                \
    X(even_levels, TF_ROWS, 0)                                                                     \
    X(fill, TF_POINTS, 0)                                                                          \
    X(ghosts, TF_COLUMNS, 0)                                                                       \
    X(halo, TF_POINTS, 0)                                                                          \
    X(multigrid, TF_PHASES, 0)                                                                     \
    X(outflows, TF_COLUMNS, 0)                                                                     \
    X(pack, TF_POINTS, 0)                                                                          \
    X(probe, TF_POINTS, 0)                                                                         \
    X(project, TF_POINTS, 0)                                                                       \
    X(remap, TF_CIRCLES, 0)                                                                        \
    X(stability, TF_COLUMNS, 0)                                                                    \
    X(swell, TF_POINTS, 0)                                                                         \
    X(tendency, TF_CIRCLES, 0)                                                                     \
    X(thicken, TF_POINTS, 0)                                                                       \
    X(tilt, TF_SLABS, TILT_SLOTS)                                                                  \
    X(total, TF_ROWS, 0)                                                                           \
    X(transport, TF_SLABS, SLOT_TRACERS + TF_GPU_BATCH)                                            \
    X(unzip, TF_POINTS, 0)                                                                         \
    X(zip, TF_POINTS, 0)                                                                           \
    X(zonal, TF_ROWS, 0)

#ifndef TF_BLOCK
typedef void tf_cpu_kernel(const struct tf_launch *launch, const void *args, double *const *buffers,
                           double *scratch);
#endif

#endif
