#include "cli/progress.h"

#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

void tf_progress_begin(struct tf_progress *progress)
{
    const double now = tf_wall_seconds();
    *progress = (struct tf_progress){.terminal = isatty(STDERR_FILENO), .began = now, .shown = now};
}

static const char *duration_text(struct tf_pool *pool, double seconds)
{
    const long whole = lround(fmin(seconds, 1e12));
    if (whole < 3600)
        return tf_format(pool, "%ld:%02ld", whole / 60, whole % 60);
    return tf_format(pool, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}

static void draw_bar(const char *status, double share_done)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const int columns = window.ws_col ? window.ws_col : 80;
    const int width = tf_clamp(columns - (int)strlen(status) - 4, 0, 40),
              filled = (int)(share_done * width);
    fprintf(stderr, "\r[%.*s%*s] %.*s\033[K", filled, "########################################",
            width - filled, "", tf_max(columns - width - 4, 0), status);
}

void tf_progress_show(struct tf_progress *progress, const struct tf_clock *reached,
                      double share_done)
{
    const double now = tf_wall_seconds(), spent = now - progress->began;
    const double pause = progress->terminal ? 0.1 : fmin(fmax(2, 0.25 * spent), 300);
    if (now - progress->shown < pause && share_done < 1)
        return;
    progress->shown = now;
    struct tf_pool pool = {0};
    const char *status =
        tf_format(&pool, "%3.0f%%  step %ld  %s  %s left", floor(100 * share_done), reached->steps,
                  tf_date_text(&pool, reached->calendar, reached->start + reached->elapsed),
                  duration_text(&pool, spent * (1 - share_done) / share_done));
    progress->bar_showing = progress->terminal;
    if (progress->terminal)
        draw_bar(status, share_done);
    else
        fprintf(stderr, "%s\n", status);
    tf_pool_release(&pool);
}

void tf_progress_end(struct tf_progress *progress)
{
    if (progress->bar_showing)
        fputs("\r\033[K", stderr);
    progress->bar_showing = false;
}
