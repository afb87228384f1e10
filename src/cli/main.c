#include "base/numbers.h"
#include "cli/arguments.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/sweep.h"
#include "namelist/import.h"

#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

/* Rank 0 speaks for all. */
struct observer {
    bool speaks;
    struct tf_progress progress;
};

static atomic_int stop_asked;

static void ask_to_stop(int signal)
{
    stop_asked = signal;
}

static void heed_signals(void)
{
    const int signals[] = {SIGTERM, SIGINT, SIGUSR1};
    for (int n = 0; n < TF_COUNT(signals); n++)
        sigaction(signals[n],
                  &(struct sigaction){.sa_handler = ask_to_stop, .sa_flags = SA_RESTART}, NULL);
}

/* Until now there was nothing to save, and a signal simply ended the program. */
static void run_is_ready(void *argument, const struct tf_model *model)
{
    struct observer *observer = argument;
    heed_signals();
    if (observer->speaks)
        tf_report_model(stderr, model);
    tf_progress_begin(&observer->progress);
}

static void run_has_progressed(void *argument, const struct tf_clock *reached, double share_done)
{
    struct observer *observer = argument;
    if (observer->speaks)
        tf_progress_show(&observer->progress, reached, share_done);
}

static void check_is_ready(void *argument, const struct tf_model *model)
{
    if (((struct observer *)argument)->speaks)
        tf_report_model(stdout, model);
}

static int load_case(struct tf_case *c, struct tf_pool *pool, struct tf_arguments *a,
                     struct tf_error *err)
{
    const bool diagnosing = a->command == TF_DIAGNOSE;
    TF_TRY(tf_case_load(c, pool, diagnosing ? NULL : a->operands[0], a->assignments,
                        a->assignment_count, err));
    TF_TRY(tf_arguments_take_tile(a, c, err));
    for (int n = 0; n < a->operand_count && diagnosing; n++)
        TF_TRY(tf_paths_add(&c->flow.files, pool, "", a->operands[n], err));
    if (a->mesh.count)
        c->grid.mesh = a->mesh;
    if (a->basins.count)
        c->grid.basins = a->basins;

    if (!a->options.out)
        a->options.out = a->options.restart
                             ? dirname(tf_format(pool, "%s", a->options.restart))
                             : tf_format(pool, "%s.out", diagnosing ? "diagnose" : c->name);
    return TF_OK;
}

static int work_on_case(struct tf_ranks *ranks, struct tf_pool *pool, struct tf_arguments *a,
                        struct tf_error *err)
{
    struct tf_case c;
    TF_TRY(tf_agree(ranks, load_case(&c, pool, a, err), err));
    struct observer observer = {.speaks =
                                    ranks->rank == 0 && (!a->quiet || a->command == TF_CHECK)};
    struct tf_options options = a->options;
    options.ready = a->command == TF_CHECK ? check_is_ready : run_is_ready;
    options.progress = run_has_progressed;
    options.observer = &observer;
    options.stop = &stop_asked;
    if (a->command == TF_CHECK)
        return tf_check(ranks, &c, &options, err);

    json_t *summary;
    const int status =
        (a->command == TF_RUN ? tf_run : tf_diagnose)(ranks, &c, &options, &summary, err);
    tf_progress_end(&observer.progress);
    if (status == TF_OK && ranks->rank == 0)
        (a->command == TF_RUN ? tf_report_run : tf_report_diagnosis)(summary, options.out);
    json_decref(summary);
    return status;
}

static int solve(struct tf_ranks *ranks, const struct tf_arguments *a, struct tf_error *err)
{
    struct tf_options options = a->options;
    options.solve.mesh = a->mesh;
    options.out = options.out ? options.out : "solve.out";
    json_t *summary;
    const int status = tf_solve(ranks, &options, &summary, err);
    if (status == TF_OK && ranks->rank == 0)
        tf_report_solution(summary, options.out);
    json_decref(summary);
    return status;
}

static int show_machine(struct tf_ranks *ranks, struct tf_pool *pool, const struct tf_arguments *a,
                        struct tf_error *err)
{
    struct tf_runtime *runtime = TF_NEW(pool, struct tf_runtime, 1);
    TF_TRY(tf_runtime_start(runtime, pool, ranks, &a->options.runtime, err));
    if (ranks->rank == 0)
        tf_report_machine(runtime);
    return TF_OK;
}

static int import_namelists(struct tf_pool *pool, const struct tf_arguments *a,
                            struct tf_error *err)
{
    struct tf_import import;
    TF_TRY(tf_import_namelists(&import, pool, a->operands, a->operand_count, err));
    for (int n = 0; n < import.notes.count; n++)
        fprintf(stderr, "%s\n", import.notes.items[n]);
    for (int n = 0; n < import.text.count; n++)
        puts(import.text.items[n]);
    return TF_OK;
}

static int show_text(struct tf_pool *pool, const struct tf_arguments *a, struct tf_error *err)
{
    const char *topic = a->operand_count ? a->operands[0] : NULL;
    if (a->command == TF_VERSION)
        puts(PACKAGE_STRING);
    else if (a->command == TF_HELP && topic && strcmp(topic, "keys") == 0)
        fputs(tf_case_reference(pool), stdout);
    else if (a->command == TF_HELP)
        tf_print_usage();
    else if (!topic)
        tf_report_examples();
    else if (tf_example_find(topic))
        fputs(tf_example_find(topic)->text, stdout);
    else
        return tf_fail(err, TF_EINPUT, "no example '%s'; 'tileflow example' lists them", topic);
    return TF_OK;
}

static int obey(struct tf_ranks *ranks, struct tf_pool *pool, int argc, char **argv,
                struct tf_error *err)
{
    const double began = tf_wall_seconds();
    struct tf_arguments a;
    TF_TRY(tf_ranks_start(ranks, pool, err));
    TF_TRY(tf_agree(ranks, tf_arguments_parse(&a, pool, argc, argv, err), err));
    a.options.began = began;
    if (a.command == TF_INFO)
        return show_machine(ranks, pool, &a, err);
    if (a.command == TF_SOLVE)
        return solve(ranks, &a, err);
    if (a.command == TF_SWEEP) {
        heed_signals();
        return tf_sweep_command(ranks, pool, &a, &stop_asked, err);
    }
    if (a.command == TF_IMPORT_NAMELIST)
        return ranks->rank == 0 ? import_namelists(pool, &a, err) : TF_OK;
    if (a.command <= TF_DIAGNOSE)
        return work_on_case(ranks, pool, &a, err);
    return ranks->rank == 0 ? show_text(pool, &a, err) : TF_OK;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a quota is then an error like a full disk */
    struct rlimit files;      /* a mesh may come in thousands of pieces */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    struct tf_pool pool = {0};
    struct tf_ranks ranks;
    struct tf_error err;
    int status = obey(&ranks, &pool, argc, argv, &err);
    if (status == TF_OK && fflush(stdout) != 0)
        status = tf_fail(&err, TF_ERUN, "cannot write to the standard output");
    status = tf_agree(&ranks, status, &err);
    if (status != TF_OK && ranks.rank == 0)
        fprintf(stderr, "tileflow: %s\n", tf_printable(&pool, err.message));
    tf_pool_release(&pool);
    return status;
}
