/* Colour scales that suit their values, and pictures in those colours. */
#ifndef TF_REPORT_COLOURS_H
#define TF_REPORT_COLOURS_H

#include "page/axis.h"

#define TF_SHADES 63 /* odd, so that one lies in the middle; the index after them is for land */

struct tf_scale {
    struct tf_axis axis;
    double min, max;   /* of the values, which may pass the axis's ends */
    double background; /* which the axis leaves out of them */
    bool diverging, uniform;
};

/* For frames of so many `pixels` each; NaN is land. A scale that is `centred` has 0 in its middle,
 * whatever the values. */
struct tf_scale tf_scale_fit(const double *values, long pixels, int frames, bool centred);

void tf_scale_shade(const struct tf_scale *scale, const double *values, long count,
                    unsigned char *shades);

/* Writes the address of an inline PNG, whose rows go down. */
int tf_scale_png(const struct tf_scale *scale, struct tf_page *page, const unsigned char *shades,
                 int width, int height, struct tf_error *err);

#endif
