/* sweep.csv: a line for each combination. */
#ifndef TF_SWEEP_CSV_H
#define TF_SWEEP_CSV_H

#include "sweep/sweep.h"

/* Replaces the file as a whole. */
int tf_sweep_write_csv(const struct tf_sweep *sweep, struct tf_error *err);

#endif
