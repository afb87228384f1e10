/* The keys of a case for NEMO's tracer physics, from `advection` to `convection`. */
#ifndef TF_NAMELIST_PHYSICS_H
#define TF_NAMELIST_PHYSICS_H

#include "namelist/settings.h"

void tf_import_physics(struct tf_settings *s);

#endif
