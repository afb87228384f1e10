/* The flow at any time: the two records around it, as fields, and the weight between them.
 * The next record is read while steps go on, and a loop that fits stays in memory. */
#ifndef TF_FLOW_FLOW_H
#define TF_FLOW_FLOW_H

#include "base/job.h"
#include "flow/correction.h"
#include "flow/source.h"

struct tf_flow_options {
    double lateral, vertical; /* constant diffusivities; NaN for the source's, or else 0 */
    double period;            /* of the loop; 0 holds the first and last records instead */
    bool correct;             /* whether to make each record mass-consistent */
};

/* What kernels with TF_FLOW_BUFFERS take. */
#define TF_FLOW_MEMBER(mode, name) const struct tf_field *name;
struct tf_flow_state {
    TF_FLOW_BUFFERS(TF_FLOW_MEMBER)
    double weight;
    bool constant, swelling;
    /* The transport through east faces, if it is left to codelets/remap.h, and each tile's rings.
     */
    const struct tf_field *eastward;
    struct tf_block *const *rings;
};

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
                            method.tilted};
}

/* Initialises those buffers of a task, from `flow` and `tile` in scope. */
#define TF_FLOW_BLOCK(mode, name) .name = flow->name->blocks[tile],
#define TF_FLOW_BLOCKS TF_FLOW_BUFFERS(TF_FLOW_BLOCK)

struct tf_flow {
    const struct tf_geometry *geometry;
    const struct tf_flow_source *source;
    double period;
    bool reads_lateral, reads_vertical;
    struct tf_correction *correction; /* or NULL */
    double corrected_speed;           /* the largest change that it has made [m/s] */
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
 * weight of 0. It holds until the next call. `until` is the last time that will be asked for. */
int tf_flow_between(struct tf_flow *flow, long record, long later, double until,
                    struct tf_flow_state *state, struct tf_error *err);

/* Collective. The same for a time. */
int tf_flow_at(struct tf_flow *flow, double time, double until, struct tf_flow_state *state,
               struct tf_error *err);

#endif
