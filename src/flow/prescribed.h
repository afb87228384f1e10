/* A field that a case prescribes, such as a surface flux or a climatology: a constant, or records
 * of a file, of which the two round a time are in memory. */
#ifndef TF_FLOW_PRESCRIBED_H
#define TF_FLOW_PRESCRIBED_H

#include "case/case.h"
#include "io/gridded.h"
#include "runtime/field.h"

struct tf_prescription {
    const struct tf_case_field *given;
    const char *key;   /* of the case, for messages */
    const char *names; /* that its variable may have, if the case names none */
    const char *units; /* that it is wanted in; NULL takes it as it is */
    enum tf_rank rank; /* TF_MAP, or TF_VOLUME */
    enum tf_sign sign;
};

struct tf_prescribed;

/* Finds and checks its records. The run's times count in this calendar. */
int tf_prescribed_open(struct tf_prescribed **prescribed, struct tf_pool *pool,
                       const struct tf_case *c, const struct tf_grid *grid,
                       enum tf_calendar calendar, struct tf_prescription wanted,
                       struct tf_error *err);

/* Layers that do not change. */
struct tf_prescribed *tf_prescribed_steady(struct tf_pool *pool, struct tf_layers layers);

/* The largest wet value of its first record. Every rank finds the same, on its own. */
int tf_prescribed_largest(const struct tf_prescribed *prescribed, const struct tf_grid *grid,
                          double *largest, struct tf_error *err);

/* Makes room for it on the tiles, and refuses records that do not cover these times. Times are the
 * calendar's, as in io/calendar.h. */
int tf_prescribed_start(struct tf_prescribed *prescribed, struct tf_pool *pool,
                        struct tf_runtime *runtime, const struct tf_tiling *tiling, double from,
                        double until, struct tf_error *err);

/* Each has one component, and may be a profile. They are one field where it is steady. */
struct tf_prescribed_state {
    const struct tf_field *earlier, *later;
    double weight; /* of the later */
};

/* Collective. It holds until the next call. */
int tf_prescribed_at(struct tf_prescribed *prescribed, double time,
                     struct tf_prescribed_state *state, struct tf_error *err);

#endif
