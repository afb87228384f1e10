/* One run or check of a sweep's case, as a process of its own. */
#ifndef TF_SWEEP_TRIAL_H
#define TF_SWEEP_TRIAL_H

#include "sweep/sweep.h"

/* Within the sweep's folder. */
#define TF_SWEEP_RUNS "sweep-runs"
#define TF_SWEEP_MODELS "sweep-models"

/* `tileflow check` on these workers. A refusal is TF_EINPUT; a crash or a hang, TF_ERUN. */
int tf_trial_check(const struct tf_sweep_request *request, struct tf_combination workers,
                   struct tf_error *err);

/* Runs the row once more, and tells it of a failure. Round 0 calibrates. The sample is NULL unless
 * the run has succeeded. The status is the sweep's own, and not that of the run. */
int tf_trial_run(const struct tf_sweep_request *request, struct tf_pool *pool, struct tf_row *row,
                 int round, struct tf_sample **sample, struct tf_error *err);

/* Removes the runs of an earlier sweep, and its models unless the user may have chosen those. */
void tf_trials_clear(const char *out);

#endif
