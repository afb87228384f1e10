/* The flow at any time: the two records around it, as fields, and the weight between them.
 * The next record is read while steps go on, and a loop that fits stays in memory. */
#ifndef TF_FLOW_FLOW_H
#define TF_FLOW_FLOW_H

#include "base/job.h"
#include "flow/balance.h"

struct tf_flow_options {
    double lateral, vertical; /* constant diffusivities; NaN for the source's, or else 0 */
    double period;            /* of the loop; 0 holds the first and last records instead */
    bool correct;             /* whether to make each record mass-consistent */
    bool hydrography; /* whether to load temperature and salinity, which the source must have */
    double
        width; /* of the cells that a constant lateral diffusivity is for, if it grows with them */
};

/* What kernels with TF_FLOW_BUFFERS take. */
#define TF_FLOW_MEMBER(mode, name) const struct tf_field *name;
struct tf_flow_state {
    TF_FLOW_BUFFERS(TF_FLOW_MEMBER)
    double weight;
    bool constant, swelling;
    const struct tf_field *ends,
        *later_ends; /* see codelets/faces.h; without any, `map` stands in */
    const struct tf_field *hydrography, *later_hydrography; /* temperature and salinity, or NULL */
};

/* A flow that holds still, on the geometry's own cells. */
static inline struct tf_flow_state tf_flow_state_of(const struct tf_geometry *g,
                                                    const struct tf_field *transports,
                                                    const struct tf_field *lateral,
                                                    const struct tf_field *vertical)
{
    return (struct tf_flow_state){
        &g->map,    &g->e3t,    &g->e3u,  &g->e3v,
        &g->e3w,    transports, lateral,  vertical,
        transports, lateral,    vertical, .swelling = tf_grid_swells(g->map.tiling->grid),
        &g->map,    &g->map};
}

struct tf_method {
    enum tf_advection advection;
    enum tf_scheme scheme;
    bool tilted;
};

static inline struct tf_step tf_flow_step(const struct tf_flow_state *flow, double dt,
                                          struct tf_method method, int tracers)
{
    return (struct tf_step){dt,
                            flow->weight,
                            method.advection,
                            tracers,
                            flow->weight == 0,
                            flow->swelling,
                            method.scheme,
                            method.tilted,
                            flow->map->tiling->grid->circled,
                            flow->map->tiling->grid->cavities};
}

/* Initialises those buffers of a task, from `flow` and `tile` in scope. */
#define TF_FLOW_BLOCK(mode, name) .name = flow->name->blocks[tile],
#define TF_FLOW_BLOCKS TF_FLOW_BUFFERS(TF_FLOW_BLOCK)

struct tf_flow {
    const struct tf_geometry *geometry;
    const struct tf_flow_source *source;
    double period;
    bool reads_lateral, reads_vertical, reads_hydrography;
    struct tf_balance balance;
    struct tf_field thickness; /* of the cells at a time, where that is not the geometry's */
    struct tf_flow_slot *slots, *reading;
    int slot_count;
    struct tf_job reader;
};

/* Collective. */
int tf_flow_new(struct tf_flow *flow, struct tf_pool *pool, const struct tf_geometry *geometry,
                const struct tf_flow_source *source, struct tf_flow_options options,
                struct tf_error *err);

/* Records are numbered on through the loops. This is the last one at or before a time, or the
 * first. */
long tf_flow_record_at(const struct tf_flow *flow, double time);
double tf_flow_record_time(const struct tf_flow *flow, long record);

/* Collective. The state between two records, of which `later` is the same or the next, with a
 * weight of 0, and cells as thin as they get. It holds until the next call. `until` is the last
 * time that will be asked for. */
int tf_flow_between(struct tf_flow *flow, long record, long later, double until,
                    struct tf_flow_state *state, struct tf_error *err);

/* Collective. The state at a time, with the cells as a step of `dt` round it leaves them. Where the
 * ground moves, no record may lie within that step. */
int tf_flow_at(struct tf_flow *flow, double time, double dt, double until,
               struct tf_flow_state *state, struct tf_error *err);

#endif
