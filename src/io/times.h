/* When a variable's records hold, by CF's time coordinates. */
#ifndef TF_IO_TIMES_H
#define TF_IO_TIMES_H

#include "io/dataset.h"

struct tf_times {
    bool known;
    enum tf_calendar calendar;
    double *times;
    double *begins, *ends; /* the bounds; without any, the times again */
    bool cyclic;           /* whether the axis calls itself a climatology's */
};

int tf_variable_times(const struct tf_variable *variable, struct tf_pool *pool,
                      struct tf_times *times, struct tf_error *err);

#endif
