/* Which of the ocean's processes a case asks for, and what it prescribes for them. */
#ifndef TF_OCEAN_PHYSICS_H
#define TF_OCEAN_PHYSICS_H

#include "flow/geometry.h"
#include "flow/prescribed.h"
#include "transport/tracer.h"

#include <math.h>

/* Each may have a trend. */
enum tf_process {
    TF_BY_SOURCES = TREND_SOURCES,
    TF_BY_DECAY = TREND_DECAY,
    TF_BY_VERTICAL_DIFFUSION = TREND_VERTICAL,
    TF_BY_ADVECTION = TREND_ADVECTION,
    TF_BY_LATERAL_DIFFUSION,
    TF_BY_BILAPLACIAN,
    TF_BY_SKEW_FLUX,
    TF_BY_BOTTOM_LAYER,
    TF_BY_SURFACE_FLUX,
    TF_BY_LIGHT,
    TF_BY_RESTORING,
    TF_BY_CONVECTION,
    TF_PROCESSES
};

/* One use of codelets/feed.h. */
struct tf_feed {
    struct tf_prescribed *given, *rate;
    int tracer;
    enum tf_feeding feeding;
    enum tf_reach reach;
    double scale;
};

struct tf_physics {
    const struct tf_case *c;
    int temperature, salinity; /* which tracers they are, or TF_UNSET */
    bool active; /* whether both are tracers, in degC and g/kg, and so make heat and salt */
    bool acts[TF_PROCESSES];
    bool carried_apart, mixed_apart; /* whether advection and lateral diffusion take own passes */
    bool partial_cells;
    bool baroclinic, restratifying; /* which eddies add to the flow */
    bool inclined;                  /* whether the slopes of codelets/slopes.h are needed */
    int strata;                     /* how many of their components a step needs */
    bool any;                       /* whether there is more to a step than transport.h */

    struct tf_feed *feeds;
    int feed_count;
    double restoring; /* the largest rate [1/s] */
};

/* What follows from the case alone. */
int tf_physics_choose(struct tf_physics *physics, const struct tf_case *c, struct tf_error *err);

static inline bool tf_physics_reads_hydrography(const struct tf_physics *physics)
{
    return (physics->strata || physics->c->output.seawater) && physics->temperature == TF_UNSET;
}

static inline bool tf_physics_has_eddies(const struct tf_physics *physics)
{
    return physics->baroclinic || physics->restratifying || physics->acts[TF_BY_SKEW_FLUX];
}

/* The root of its coefficient. */
static inline struct tf_coefficient tf_physics_bilaplacian(const struct tf_physics *physics)
{
    const struct tf_case_diffusion *diffusion = &physics->c->diffusion;
    return (struct tf_coefficient){sqrt(diffusion->bilaplacian), diffusion->width, 1.5};
}

static inline struct tf_coefficient tf_physics_eddies(const struct tf_physics *physics)
{
    return (struct tf_coefficient){physics->c->eddies.diffusivity, physics->c->eddies.width, 1};
}

/* Refuses what does not suit the grid, and opens the prescribed fields. */
int tf_physics_fit(struct tf_physics *physics, struct tf_pool *pool, const struct tf_grid *grid,
                   enum tf_calendar calendar, const struct tf_tracer *tracers,
                   const struct tf_layers *initial, struct tf_error *err);

/* What the explicit processes that codelets/stability.h does not know add to 1 / step. */
double tf_physics_rate(const struct tf_physics *physics, const struct tf_grid *grid);

#endif
