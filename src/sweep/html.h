/* sweep.html: the rows as plots, fastest first. */
#ifndef TF_SWEEP_HTML_H
#define TF_SWEEP_HTML_H

#include "sweep/sweep.h"

int tf_sweep_write_html(const struct tf_sweep *sweep, struct tf_error *err);

#endif
