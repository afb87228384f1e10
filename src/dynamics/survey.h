/* What a state of the layers amounts to, worked out on the host. */
#ifndef TF_DYNAMICS_SURVEY_H
#define TF_DYNAMICS_SURVEY_H

#include "dynamics/fluid.h"

/* Of layer k. The first is at the cell's centre; the second at its north-east corner, for j from -1
 * on, where a pole has the circulation round it over the area within. */
double tf_motion_divergence(const struct tf_fluid *fluid, struct tf_motion motion, int i, int j,
                            int k);
void tf_motion_vorticity(const struct tf_fluid *fluid, struct tf_motion motion, int j, int k,
                         double *row);

struct tf_range {
    double min, max;
};

struct tf_survey {
    double mass, energy; /* over the bottom layer's density */
    double departure;    /* of h from the initial state, relative, in the L2 norm */
    struct tf_range surface, divergence, vorticity;
    uint64_t checksum;
};

struct tf_survey tf_motion_survey(const struct tf_fluid *fluid, struct tf_motion motion);

#endif
