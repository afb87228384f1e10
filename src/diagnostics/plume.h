/* The exact plume of a point source that starts at time 0, in a uniform wind between a ground and a
 * top that let nothing through. */
#ifndef TF_DIAGNOSTICS_PLUME_H
#define TF_DIAGNOSTICS_PLUME_H

struct tf_plume {
    double x, y, height, rate; /* of the source */
    double u, v, kxy, kz;
    double top, time;
};

double tf_plume_value(const struct tf_plume *plume, double x, double y, double height);

#endif
