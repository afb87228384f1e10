#include "cli/sweep.h"

#include "base/numbers.h"
#include "cli/report.h"
#include "sweep/sweep.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

static void show_run(void *quiet, const struct tf_sweep *sweep, const struct tf_row *row, int round,
                     const struct tf_sample *sample)
{
    if (*(bool *)quiet)
        return;
    struct tf_pool pool = {0};
    const char *stage =
                   round ? tf_format(&pool, "repeat %d of %d", round, sweep->request->plan.repeats)
                         : "calibration",
               *outcome = !sample ? row->failure
                          : round ? tf_format(&pool, "%.4g ms a step", 1e3 * sample->seconds)
                                  : "done";
    fprintf(stderr, "%s, row %d of %d (%s): %s\n", stage, (int)(row - sweep->rows) + 1,
            sweep->count, tf_printable(&pool, tf_row_label(row, &pool)),
            tf_printable(&pool, outcome));
    tf_pool_release(&pool);
}

/* Of the kinds from `first` up to `end`. */
static const char *idle_text(const struct tf_sample *sample, struct tf_pool *pool, int first,
                             int end)
{
    double idle = 0, workers = 0;
    for (const struct tf_kind_load *load = sample->kinds + first; load < sample->kinds + end;
         load++) {
        idle += load->idle * load->workers;
        workers += load->workers;
    }
    return workers > 0 ? tf_format(pool, "%.0f%%", 100 * idle / workers) : "-";
}

static void show_figures(const struct tf_row *row, struct tf_pool *pool)
{
    const struct tf_sample *sample = tf_row_typical(row);
    const struct tf_spread spread = tf_row_spread(row);
    printf(" %6d %9.4g %9.4g %9.4g %8s %8s %8.3g", sample->tiles, 1e3 * spread.median,
           1e3 * spread.min, 1e3 * spread.max, idle_text(sample, pool, TF_KIND_CPU, TF_KIND_CUDA),
           idle_text(sample, pool, TF_KIND_CUDA, TF_WORKER_KINDS), 1e-6 * sample->bytes);
}

static void show_table(const struct tf_sweep *sweep, struct tf_pool *pool)
{
    static const char heading[] = "policy, tile, workers";
    int width = (int)strlen(heading);
    for (int n = 0; n < sweep->count; n++)
        width = tf_max(width, (int)strlen(tf_row_label(&sweep->rows[n], pool)));
    printf("%-*s  %-7s %6s %9s %9s %9s %8s %8s %8s\n", width, heading, "status", "tiles", "ms/step",
           "min", "max", "CPU idle", "GPU idle", "MB/step");
    for (const struct tf_row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        const char *message = tf_row_message(row, pool);
        printf("%-*s  %-7s", width, tf_printable(pool, tf_row_label(row, pool)),
               tf_row_status(row));
        if (row->count)
            show_figures(row, pool);
        printf("%s%s\n", *message ? "  " : "", tf_printable(pool, message));
    }
    const struct tf_row *fastest = tf_rows_fastest(sweep->rows, sweep->count);
    if (fastest)
        printf("Fastest: %s\n", tf_printable(pool, tf_row_label(fastest, pool)));
}

static void pass_on(struct tf_choices *passed, struct tf_pool *pool, const char *option,
                    const char *value)
{
    if (value)
        TF_APPEND(pool, passed->items, passed->count, tf_format(pool, "--%s=%s", option, value));
}

static int make_request(struct tf_sweep_request *request, struct tf_pool *pool,
                        struct tf_arguments *a, struct tf_error *err)
{
    const struct tf_options *o = &a->options;
    struct stat about;
    if (stat(a->operands[0], &about) == 0 && S_ISFIFO(about.st_mode))
        return tf_fail(err, TF_EINPUT,
                       "%s is a pipe, and each run reads the case anew; give a file",
                       a->operands[0]);
    struct tf_case c;
    TF_TRY(tf_case_load(&c, pool, a->operands[0], a->assignments, a->assignment_count, err));
    TF_TRY(tf_arguments_take_tile(a, &c, err));
    if (!a->plan.factors[TF_BY_TILE].count)
        tf_plan_add(&a->plan, pool, TF_BY_TILE, c.tile ? c.tile : "auto");
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return tf_fail(err, TF_ERUN, "cannot find this program's own file: %s", strerror(errno));
    tf_pool_defer(pool, free, program);

    *request =
        (struct tf_sweep_request){a->plan,
                                  program,
                                  a->operands[0],
                                  c.name,
                                  .out = o->out ? o->out : tf_format(pool, "%s-sweep.out", c.name),
                                  .overwrite = o->overwrite,
                                  .progress = show_run,
                                  .observer = &a->quiet};
    if (o->steps != TF_UNSET)
        request->plan.steps = o->steps;
    for (int n = 0; n < a->assignment_count; n++)
        pass_on(&request->passed, pool, "set", a->assignments[n]);
    pass_on(&request->passed, pool, "gpu-api", o->runtime.gpu_api);
    pass_on(&request->passed, pool, "simd", o->runtime.simd);
    return TF_OK;
}

int tf_sweep_command(const struct tf_ranks *ranks, struct tf_pool *pool, struct tf_arguments *a,
                     const atomic_int *stop, struct tf_error *err)
{
    if (ranks->channels)
        return tf_fail(err, TF_EINPUT,
                       "'sweep' starts its own runs; call it without a launcher, and give --ranks");
    struct tf_sweep_request request;
    struct tf_sweep sweep;
    TF_TRY(make_request(&request, pool, a, err));
    request.stop = stop;
    const int status = tf_sweep(&sweep, pool, &request, err);
    if (!sweep.begun)
        return status;
    show_table(&sweep, pool);
    if (status == TF_OK)
        puts("Every run that ended gave the same checksums");
    printf("Results are in %s\n", tf_printable(pool, request.out));
    fflush(stdout); /* before a message of failure */
    return status;
}
