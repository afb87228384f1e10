/* The run's time. Steps fall on multiples of dt, and one is cut short where it would pass an output
 * time, the end, or a record of a ground that moves. So the steps depend on the case alone, and not
 * on where a run was stopped. */
#ifndef TF_MODEL_CLOCK_H
#define TF_MODEL_CLOCK_H

#include "case/case.h"
#include "transport/stability.h"

struct tf_clock {
    enum tf_calendar calendar;
    double start; /* in the calendar; the other times are seconds since then */
    double end, dt;
    double elapsed;
    long steps;
};

/* Sets the calendar and the start, and gives the period of the flow's loop, or 0. */
int tf_clock_start(struct tf_clock *clock, const struct tf_case *c,
                   const struct tf_flow_source *flow, double *period, struct tf_error *err);

/* Sets the end, and checks that the flow lasts until then. */
int tf_clock_end(struct tf_clock *clock, const struct tf_case *c, const struct tf_flow_source *flow,
                 struct tf_error *err);

/* Sets dt: the case's; or else a restart's, if that is stable; or else one up to `usual` that
 * divides the whole seconds of `span`. */
void tf_clock_choose_step(struct tf_clock *clock, const struct tf_case *c, double usual,
                          double stable, double span);

/* Refuses a step that is unstable, or too short. */
int tf_clock_check_step(const struct tf_clock *clock, const struct tf_case *c,
                        const struct tf_grid *grid, const struct tf_stability *stability,
                        struct tf_error *err);

/* To four digits, so that a stable step is still one when the user types it in. */
double tf_clock_round_down(double x);

/* The first multiple of a span that is still to come; infinite for no span. */
double tf_clock_next(const struct tf_clock *clock, struct tf_span every);

bool tf_clock_reached(const struct tf_clock *clock, double time);

/* Moves on by one step, but not past `limit`, and returns the step's length. */
double tf_clock_advance(struct tf_clock *clock, double limit);

/* Reads a span from the start, or a date, as seconds since the start. */
int tf_clock_parse(const struct tf_clock *clock, const char *text, double *elapsed,
                   struct tf_error *err);

/* To its end, if no record cuts a step short. */
double tf_clock_steps_left(const struct tf_clock *clock);

#endif
