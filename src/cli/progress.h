/* Progress on stderr: a bar on a terminal, and a line now and then elsewhere. */
#ifndef TF_CLI_PROGRESS_H
#define TF_CLI_PROGRESS_H

#include "model/clock.h"

struct tf_progress {
    bool terminal, bar_showing;
    double began, shown; /* wall seconds */
};

void tf_progress_begin(struct tf_progress *progress);
void tf_progress_show(struct tf_progress *progress, const struct tf_clock *reached,
                      double share_done);

/* Clears the bar, before anything else is printed. */
void tf_progress_end(struct tf_progress *progress);

#endif
