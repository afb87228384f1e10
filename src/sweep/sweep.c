#include "sweep/sweep.h"

#include "io/folder.h"
#include "sweep/csv.h"
#include "sweep/html.h"
#include "sweep/trial.h"

static int make_rows(struct tf_sweep *sweep, struct tf_pool *pool, struct tf_error *err)
{
    struct tf_combination *combinations;
    TF_TRY(tf_plan_combine(&sweep->request->plan, pool, &combinations, &sweep->count, err));
    sweep->rows = TF_NEW(pool, struct tf_row, sweep->count);
    for (int n = 0; n < sweep->count; n++)
        sweep->rows[n] =
            (struct tf_row){combinations[n], tf_format(pool, TF_SWEEP_RUNS "/%03d", n + 1)};
    return TF_OK;
}

/* The case is bad if one set of workers refuses it, and none takes it. */
static int check_case(const struct tf_sweep *sweep, struct tf_error *err)
{
    int verdict = TF_OK;
    for (int n = 0; n < sweep->count; n++) {
        const struct tf_combination *c = &sweep->rows[n].combination;
        if (n > 0 && tf_same_workers(c, &sweep->rows[n - 1].combination))
            continue;
        struct tf_error said;
        const int status = tf_trial_check(sweep->request, *c, &said);
        if (status == TF_OK)
            return TF_OK;
        if (*sweep->request->stop)
            return tf_fail(err, TF_ERUN, "%s", said.message);
        if (status == TF_EINPUT && verdict == TF_OK)
            verdict = tf_fail(err, TF_EINPUT, "%s", said.message);
    }
    return verdict;
}

static int begin(struct tf_sweep *sweep, struct tf_pool *pool, struct tf_error *err)
{
    const char *out = sweep->request->out;
    TF_TRY(make_rows(sweep, pool, err));
    TF_TRY(tf_folder_claim(out, pool, err));
    const char *result = tf_folder_result(out);
    if (result && !sweep->request->overwrite)
        return tf_fail(
            err, TF_EINPUT,
            "%s/%s is an earlier result; give another --out, or --overwrite to replace it", out,
            result);
    TF_TRY(check_case(sweep, err));
    tf_folder_clear(out, false);
    tf_trials_clear(out);
    TF_TRY(tf_sweep_write_csv(sweep, err));
    sweep->begun = true;
    return TF_OK;
}

/* Rounds go forth and back, so that a machine that drifts favours no row. */
static int run_round(struct tf_sweep *sweep, struct tf_pool *pool, int round, struct tf_error *err)
{
    const struct tf_sweep_request *request = sweep->request;
    for (int n = 0; n < sweep->count; n++) {
        struct tf_row *row = &sweep->rows[round > 0 && round % 2 == 0 ? sweep->count - 1 - n : n];
        if (row->failure)
            continue;
        struct tf_sample *sample;
        TF_TRY(tf_trial_run(request, pool, row, round, &sample, err));
        if (sample)
            tf_row_add(row, pool, sample);
        tf_rows_compare(sweep->rows, sweep->count);
        TF_TRY(tf_sweep_write_csv(sweep, err));
        request->progress(request->observer, sweep, row, round, sample);
    }
    return TF_OK;
}

static int judge(struct tf_sweep *sweep, struct tf_error *err)
{
    const int differing = tf_rows_compare(sweep->rows, sweep->count);
    if (differing)
        return tf_fail(err, TF_ERUN,
                       "the checksums differ in %d of %d combinations; see %s/sweep.csv", differing,
                       sweep->count, sweep->request->out);
    if (!tf_rows_fastest(sweep->rows, sweep->count))
        return tf_fail(err, TF_ERUN, "no combination succeeded; see %s/sweep.csv",
                       sweep->request->out);
    return TF_OK;
}

int tf_sweep(struct tf_sweep *sweep, struct tf_pool *pool, const struct tf_sweep_request *request,
             struct tf_error *err)
{
    *sweep = (struct tf_sweep){request};
    TF_TRY(begin(sweep, pool, err));
    int status = TF_OK;
    for (int round = 0; round <= request->plan.repeats && status == TF_OK; round++)
        status = run_round(sweep, pool, round, err);
    TF_TRY(tf_sweep_write_html(sweep, err));
    return status == TF_OK ? judge(sweep, err) : status;
}
