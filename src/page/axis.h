/* Axes with round ticks, in SVG. */
#ifndef TF_PAGE_AXIS_H
#define TF_PAGE_AXIS_H

#include "page/page.h"

enum tf_axis_kind { TF_LINEAR, TF_LOGARITHMIC, TF_LONGITUDES, TF_LATITUDES };

/* `from` lies at the left or at the bottom. */
struct tf_axis {
    const char *label; /* or NULL */
    double from, to;
    enum tf_axis_kind kind;
    /* Unless NULL, the bounds of cells that are drawn equally wide, from `from` to `to`. */
    const double *edges;
    int cells;
};

/* In pixels, from the top left. */
struct tf_area {
    double x, y, width, height;
};

enum tf_axis_side { TF_BELOW, TF_LEFT, TF_RIGHT };

/* A linear axis that holds both values, even if they are equal. */
struct tf_axis tf_axis_between(const char *label, double low, double high);

/* How far along the axis a value lies, from 0 to 1. */
double tf_axis_share(const struct tf_axis *axis, double value);

/* 1, 2 or 5 times a power of ten, and at least `least`; angles prefer the divisors of 90. */
double tf_axis_step(enum tf_axis_kind kind, double least);
const char *tf_axis_tick_text(struct tf_page *page, enum tf_axis_kind kind, double value);

/* With `grid`, the ticks go on across the area. */
void tf_axis_draw(struct tf_page *page, const struct tf_axis *axis, struct tf_area area,
                  enum tf_axis_side side, bool grid);

#endif
