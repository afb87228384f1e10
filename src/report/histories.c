/* Budgets and stations over time. */
#include "base/numbers.h"
#include "io/calendar.h"
#include "report/internal.h"

#include <math.h>

#define ROUNDING 1e-10   /* of the amount; smaller terms look flat */
#define MOST_STATIONS 6  /* in one chart */
#define MOST_SAMPLES 750 /* of a station */
#define MOST_READ 2e6    /* values of all stations and tracers */

/* Sets a plot's times, in a unit that suits their span. `before` points at time 0 lead them. */
static void set_times(struct tf_line_plot *plot, const struct tf_report *r, struct tf_choice choice,
                      int before)
{
    enum tf_calendar calendar = TF_STANDARD;
    struct tf_error ignored;
    tf_calendar_named(json_string_value(json_object_get(r->summary, "calendar")), &calendar,
                      &ignored);
    const double units[] = {1, 3600, TF_DAY,
                            tf_span_seconds((struct tf_span){.months = 12}, calendar)};
    int unit = TF_COUNT(units) - 1;
    while (unit > 0 && choice.seconds[choice.count - 1] < 3 * units[unit])
        unit--;
    double *times = TF_NEW(r->pool, double, before + choice.count);
    for (int n = 0; n < choice.count; n++)
        times[before + n] = choice.seconds[n] / units[unit];
    plot->x = times;
    plot->points = before + choice.count;
    plot->x_label = tf_format(r->pool, "%s since the start",
                              (const char *[]){"seconds", "hours", "days", "years"}[unit]);
}

static const char *thinning_text(const struct tf_report *r, struct tf_choice choice)
{
    return choice.count < choice.out_of
               ? tf_format(r->pool, ", at %d of %d times", choice.count, choice.out_of)
               : "";
}

void tf_report_budget(const struct tf_report *r, const char *tracer)
{
    enum { INITIAL, FINAL = 4, DRAWN = 4 };
    static const char *const names[DRAWN] = {"change of the amount", "source", "decay", "boundary"};
    const struct tf_written *variable = tf_readback_find(r->zonal, "%s_budget", tracer);
    if (!variable || variable->columns <= FINAL)
        return;
    const int origin = r->history.out_of == r->snapshots.out_of &&
                       tf_written_map(tf_readback_find(r->tracers, "time_bounds"), 0)[0] == 0;
    struct tf_plot_series series[DRAWN];
    struct tf_line_plot plot = {tf_format(r->pool, "Budget%s", thinning_text(r, r->history)),
                                .y_label = tf_written_attribute(variable, "units"),
                                .series = series, .series_count = DRAWN};
    set_times(&plot, r, r->history, origin);
    const long points = plot.points;
    double *values = TF_NEW(r->pool, double, DRAWN *points);
    for (int n = origin; n < points; n++) {
        const double *terms = tf_written_map(variable, r->history.records[n - origin]);
        for (int term = 0; term < DRAWN; term++)
            values[term * points + n] =
                term == INITIAL ? terms[FINAL] - terms[INITIAL] : terms[term];
        plot.reach = ROUNDING * fabs(terms[INITIAL]);
    }
    for (int term = 0; term < DRAWN; term++)
        series[term] =
            (struct tf_plot_series){names[term], values + term * points, .dashed = term == INITIAL};
    tf_plot_lines(r->page, &plot);
}

/* Marks the stations whose values go furthest from 0. */
static bool *find_highest(struct tf_pool *pool, const double *values, int samples, int stations)
{
    double *peaks = TF_NEW(pool, double, stations);
    for (int sample = 0; sample < samples; sample++, values += stations)
        for (int n = 0; n < stations; n++)
            peaks[n] = fabs(values[n]) > peaks[n] ? fabs(values[n]) : peaks[n];
    bool *chosen = TF_NEW(pool, bool, stations);
    for (int count = 0; count < tf_min(stations, MOST_STATIONS); count++) {
        int best = 0;
        for (int n = 0; n < stations; n++)
            best = chosen[best] || (!chosen[n] && peaks[n] > peaks[best]) ? n : best;
        chosen[best] = true;
    }
    return chosen;
}

void tf_report_stations(const struct tf_report *r, const char *tracer)
{
    const struct tf_written *variable = tf_readback_find(r->stations, "%s", tracer);
    if (!variable || variable->records == 0)
        return;
    const long stations = variable->columns;
    const struct tf_choice choice = tf_report_choose(
        r->pool, r->stations, fmin(MOST_SAMPLES, MOST_READ / (double)(stations * r->count)));
    double *values = TF_NEW(r->pool, double, choice.count *stations);
    for (int n = 0; n < choice.count; n++)
        tf_written_row(variable, choice.records[n], 0, 0, values + n * stations);
    const bool *chosen = find_highest(r->pool, values, choice.count, variable->columns);

    struct tf_plot_series series[MOST_STATIONS];
    const char *which =
        stations > MOST_STATIONS
            ? tf_format(r->pool, "The %d highest of %ld stations", MOST_STATIONS, stations)
            : "Stations";
    struct tf_line_plot plot = {tf_format(r->pool, "%s%s", which, thinning_text(r, choice)),
                                .y_label = tf_written_attribute(variable, "units"),
                                .series = series};
    set_times(&plot, r, choice, 0);
    const struct tf_written *names = tf_readback_find(r->stations, "station");
    for (int station = 0; station < stations; station++) {
        if (!chosen[station])
            continue;
        double *line = TF_NEW(r->pool, double, choice.count);
        for (int n = 0; n < choice.count; n++)
            line[n] = values[n * stations + station];
        series[plot.series_count++] =
            (struct tf_plot_series){tf_written_text(names, station), line};
    }
    tf_plot_lines(r->page, &plot);
}
