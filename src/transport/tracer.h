/* A tracer: what acts on it besides the flow, and the part of its budget that the host keeps. */
#ifndef TF_TRANSPORT_TRACER_H
#define TF_TRANSPORT_TRACER_H

#include "grid/grid.h"

struct tf_source {
    long column;
    int level;
    double rate;       /* [tracer m3/s] */
    double start, end; /* [s] since the run's start */
};

/* A running sum, and what rounding has taken from it. */
struct tf_tally {
    double sum, error;
};

struct tf_tracer {
    const char *name, *units, *long_name;
    /* An age is carried in seconds, which add up exactly; this turns them into its units. */
    double scale;
    bool age;
    double decay; /* [1/s] */
    struct tf_source *sources;
    int source_count;

    double initial;                  /* amount */
    struct tf_tally source, decayed; /* the second: of releases, within the step that made them */
    double mean_since;               /* when its running mean began [s] */
};

/* A budget's amounts, gains positive, in the tracer's units times m3. */
struct tf_budget {
    double initial, source, decay, boundary, final, residual;
};

#endif
