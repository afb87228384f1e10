/* A combination of a sweep, and what its runs have come to. */
#ifndef TF_SWEEP_ROW_H
#define TF_SWEEP_ROW_H

#include "sweep/plan.h"
#include "sweep/sample.h"

enum tf_verdict { TF_PENDING, TF_PASSED, TF_DIFFERS, TF_FAILED, TF_TIMED_OUT, TF_VERDICTS };

struct tf_row {
    struct tf_combination combination;
    const char *folder; /* of its runs, within the sweep's */
    const struct tf_sample *calibration;
    struct tf_sample *samples; /* the timed runs, fastest first */
    int count;
    const char *difference; /* what has other checksums than it should, or NULL */
    bool unsteady;          /* whether its own runs disagree */
    const char *failure;    /* why its last run failed, or NULL */
    bool timed_out;
};

/* Takes a run that has succeeded. The first is the calibration. */
void tf_row_add(struct tf_row *row, struct tf_pool *pool, const struct tf_sample *sample);

/* Holds each row against the checksums that most rows have. Returns how many differ. */
int tf_rows_compare(struct tf_row *rows, int count);

enum tf_verdict tf_row_verdict(const struct tf_row *row);
const char *tf_row_status(const struct tf_row *row);

/* Why it has not passed; or "". */
const char *tf_row_message(const struct tf_row *row, struct tf_pool *pool);

/* What was asked for, or else what the runs chose, or else "". */
const char *tf_row_choice(const struct tf_row *row, struct tf_pool *pool, enum tf_factor factor);

/* Such as "dmda, 64x32, 14 CPU + 1 GPU". */
const char *tf_row_label(const struct tf_row *row, struct tf_pool *pool);

/* Of the seconds per step. All NAN without a timed run. */
struct tf_spread {
    double min, median, max;
};
struct tf_spread tf_row_spread(const struct tf_row *row);

/* The run with the median time, or the faster of two such; or NULL. */
const struct tf_sample *tf_row_typical(const struct tf_row *row);

/* The passed row with the least median, or NULL. */
const struct tf_row *tf_rows_fastest(const struct tf_row *rows, int count);

#endif
