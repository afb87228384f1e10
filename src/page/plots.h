/* Charts of lines and of bars. Figures flow side by side, as the window allows. */
#ifndef TF_PAGE_PLOTS_H
#define TF_PAGE_PLOTS_H

#include "page/axis.h"

#define TF_PLOT_COLOURS 8 /* further series repeat them */
#define TF_FIGURE_WIDTH 460

/* Values that are not finite are left out. */
struct tf_plot_series {
    const char *name; /* for the legend; or NULL */
    const double *values;
    const double *low, *high; /* of a bar's whisker; or NULL */
};

struct tf_line_plot {
    const char *title, *x_label, *y_label;
    const double *x;
    int points;
    const struct tf_plot_series *series;
    int series_count;
    enum tf_axis_kind x_kind;
};

void tf_plot_lines(struct tf_page *page, const struct tf_line_plot *plot);

/* Horizontal bars from 0, each with its value. A row has one of each series: below one another, or
 * `stacked` end to end. No value may be negative. */
struct tf_bar_plot {
    const char *title, *value_label;
    const char *const *labels;
    int rows;
    const struct tf_plot_series *series;
    int series_count;
    bool stacked;
};

void tf_plot_bars(struct tf_page *page, const struct tf_bar_plot *plot);

/* For other kinds of figure: SVG goes between the two. A legend names the series, if any. */
void tf_figure_begin(struct tf_page *page, const char *title, double width, double height);
void tf_figure_end(struct tf_page *page, const struct tf_plot_series series[], int count);

void tf_figure_outline(struct tf_page *page, struct tf_area area);

#endif
