/* Semi-implicit shallow water in layers, as a flow for the tracers. Leapfrog carries the slow
 * terms; gravity waves are implicit, which is one Helmholtz problem for each vertical mode. */
#ifndef TF_DYNAMICS_DYNAMICS_H
#define TF_DYNAMICS_DYNAMICS_H

#include "dynamics/fluid.h"
#include "elliptic/solver.h"
#include "runtime/exchange.h"
#include "transport/stability.h"

struct tf_dynamics_options {
    double viscosity, tolerance;
    double lateral, vertical; /* the tracers' diffusivities */
    struct tf_method method;
};

struct tf_dynamics {
    const struct tf_fluid *fluid;
    const struct tf_geometry *geometry; /* its thicknesses follow the layers */
    struct tf_dynamics_options options;
    double dt;

    /* All that a restart needs. */
    struct tf_field state;
    double last_step; /* its length; leapfrog starts afresh after one of another */
    double iterations;

    struct tf_field planet, part, transports, lateral, vertical, limit;
    struct tf_block *parallels, *couplings;
    struct tf_exchange *state_exchange, *solution_exchange;
    double *speeds; /* of the modes */
    struct tf_modes modes;
    struct tf_solver *solver;
    struct tf_outcome *outcomes;
};

/* The tiles must be whole rows. The state is the fluid's initial one. */
int tf_dynamics_new(struct tf_dynamics *dynamics, struct tf_pool *pool,
                    const struct tf_geometry *geometry, const struct tf_fluid *fluid,
                    struct tf_dynamics_options options, struct tf_error *err);

/* The longest step that is accurate, and stable with room to spare. */
double tf_dynamics_usual_step(const struct tf_dynamics *dynamics);

/* Collective. Gets ready for steps of dt or less, and tells what the state allows. */
int tf_dynamics_prepare(struct tf_dynamics *dynamics, struct tf_pool *pool, double dt,
                        struct tf_stability *stability, struct tf_error *err);

/* Submits the tasks that make the flow of the state as it is. It holds until the next call, or
 * step. */
struct tf_flow_state tf_dynamics_flow(const struct tf_dynamics *dynamics);

/* Collective. Takes a step, and gives the flow that takes the tracers through it. */
int tf_dynamics_step(struct tf_dynamics *dynamics, double dt, struct tf_flow_state *flow,
                     struct tf_error *err);

/* Collective. Waits for the steps, and fails if any was too long for the tracers. */
int tf_dynamics_verdict(const struct tf_dynamics *dynamics, struct tf_error *err);

/* Collective. Brings a field like the state to rank 0. */
struct tf_motion tf_dynamics_motion(const struct tf_field *state, struct tf_pool *pool);

#endif
