/* The equations of state, as the polynomials that codelets/seawater.h takes. */
#ifndef TF_OCEAN_EQUATION_H
#define TF_OCEAN_EQUATION_H

#include "case/case.h"
#include "kernels.h"

struct tf_equation tf_equation_of(const struct tf_case_seawater *seawater);

/* Fills in those of a depth, among a level's entries that are still 0. */
void tf_equation_tabulate(const struct tf_case_seawater *seawater, double depth, double *level);

#endif
