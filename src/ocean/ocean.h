/* A step with the ocean's physics. Its kernels leave what each cell loses, the flow with its eddies
 * and the whole vertical diffusivity; the transport's own step then ends it. */
#ifndef TF_OCEAN_OCEAN_H
#define TF_OCEAN_OCEAN_H

#include "ocean/coast.h"
#include "ocean/physics.h"
#include "transport/stability.h"
#include "transport/transport.h"

/* Takes the checksum of one component of a field that a kernel has written. */
struct tf_control {
    void (*take)(void *context, long step, const char *kernel, const char *field, int component,
                 uint64_t checksum);
    void *context;
};

/* A field is made only if the physics needs it. Each is explained in the kernel that writes it. */
struct tf_ocean {
    const struct tf_physics *physics;
    struct tf_transport *transport;
    struct tf_coast coast;
    struct tf_field strata, layer, slopes, smoothed, steps;
    struct tf_field no_diffusivity, bilaplacian, eddy_diffusivity;
    struct tf_field total, mixing, limit;
    struct tf_field stages[2], low, spare, shares, faces;
    struct tf_exchange *share_exchange, *slope_exchange;
    bool diffuses; /* whether the flow has a lateral diffusivity */
    bool steady;   /* whether it is one record of whole fields */

    struct tf_field passing;   /* in the last trial */
    struct tf_field passed;    /* integrated over time, as the transport's trends are */
    double accounted;          /* the time that those cover */
    int trends[TF_PROCESSES];  /* where each process has its own, or TF_UNSET */
    struct tf_control control; /* or {0} */
};

/* The run goes on between these times of its calendar. */
int tf_ocean_new(struct tf_ocean *ocean, struct tf_pool *pool, const struct tf_physics *physics,
                 struct tf_transport *transport, const struct tf_flow_source *source, double from,
                 double until, struct tf_error *err);

/* Collective, as is all that follows. `early` is NULL, or the transports of RK3's first two stages
 * where those are not the flow's. */
int tf_ocean_step(struct tf_ocean *ocean, const struct tf_flow_state *flow,
                  const struct tf_field *early, struct tf_moment moment, struct tf_error *err);

/* Goes through a step and changes no tracer. It leaves `passing`, `total`, and all the strata. */
void tf_ocean_try(struct tf_ocean *ocean, const struct tf_flow_state *flow, double dt);

/* Starts the trends and `passed` afresh. */
void tf_ocean_reopen_accounts(struct tf_ocean *ocean);

/* The method as codelets/stability.h should see it. */
struct tf_method tf_ocean_limiting_method(const struct tf_ocean *ocean);

/* A stage would leave a thin cell on its own, however it is bonded at the step's end. */
static inline bool tf_ocean_heeds_bonds(const struct tf_ocean *ocean)
{
    return ocean->transport->geometry->bonds.count > 0 && !ocean->physics->carried_apart;
}

/* The longest step that the flow has allowed with its eddies, in the steps and trials so far. */
struct tf_stability tf_ocean_eddy_limit(const struct tf_ocean *ocean);

#endif
