#include "page/plots.h"

#include "base/numbers.h"

#include <math.h>

#define LONGEST_LABEL 60 /* bytes */
#define BAR_HEIGHT 14
#define FEW_POINTS 12 /* each is then marked */

void tf_figure_begin(struct tf_page *page, const char *title, double width, double height)
{
    tf_page_markup(page, "<figure style='width:%.0fpx'>", width);
    tf_page_element(page, "figcaption", title);
    tf_page_markup(page, "<svg role='img' viewBox='0 0 %.0f %.0f'>\n", width, height);
}

void tf_figure_end(struct tf_page *page, const struct tf_plot_series series[], int count)
{
    tf_page_markup(page, "</svg><div class='legend'>");
    for (int n = 0; n < count; n++)
        if (series[n].name) {
            tf_page_markup(page, "<span><i class='c%d'></i>", n % TF_PLOT_COLOURS);
            tf_page_text(page, series[n].name);
            tf_page_markup(page, "</span>");
        }
    tf_page_markup(page, "</div></figure>\n");
}

void tf_figure_outline(struct tf_page *page, struct tf_area area)
{
    tf_page_markup(page, "<rect class='rule' x='%.1f' y='%.1f' width='%.1f' height='%.1f'/>\n",
                   area.x, area.y, area.width, area.height);
}

static void widen(double range[2], const double *values, int count)
{
    for (int n = 0; n < count; n++)
        if (isfinite(values[n])) {
            range[0] = fmin(range[0], values[n]);
            range[1] = fmax(range[1], values[n]);
        }
}

/* As dots, each point is a line of no length. */
static void put_line(struct tf_page *page, const struct tf_line_plot *plot, int series,
                     const struct tf_axis axes[2], struct tf_area area, bool dots)
{
    const double *values = plot->series[series].values;
    tf_page_markup(page, "<path class='line%s c%d' d='", dots ? " dots" : "",
                   series % TF_PLOT_COLOURS);
    bool joined = false;
    for (int n = 0; n < plot->points; n++) {
        const bool known = isfinite(plot->x[n]) && isfinite(values[n]);
        if (known)
            tf_page_markup(page, "%c%.1f %.1f%s", joined ? 'L' : 'M',
                           area.x + area.width * tf_axis_share(&axes[0], plot->x[n]),
                           area.y + area.height * (1 - tf_axis_share(&axes[1], values[n])),
                           joined ? "" : "h0");
        joined = known && !dots;
    }
    tf_page_markup(page, "'/>\n");
}

void tf_plot_lines(struct tf_page *page, const struct tf_line_plot *plot)
{
    double x[] = {INFINITY, -INFINITY}, y[] = {INFINITY, -INFINITY};
    widen(x, plot->x, plot->points);
    for (int n = 0; n < plot->series_count; n++)
        widen(y, plot->series[n].values, plot->points);
    const double margin = 0.04 * (y[1] - y[0]);
    struct tf_axis axes[] = {tf_axis_between(plot->x_label, x[0], x[1]),
                             tf_axis_between(plot->y_label, y[0] - margin, y[1] + margin)};
    axes[0].kind = plot->x_kind;
    const struct tf_area area = {72, 8, TF_FIGURE_WIDTH - 88, 190};
    tf_figure_begin(page, plot->title, TF_FIGURE_WIDTH, area.y + area.height + 38);
    tf_axis_draw(page, &axes[0], area, TF_BELOW, true);
    tf_axis_draw(page, &axes[1], area, TF_LEFT, true);
    tf_figure_outline(page, area);
    for (int n = plot->series_count - 1; n >= 0; n--)
        for (int dots = 0; dots <= (plot->points <= FEW_POINTS); dots++)
            put_line(page, plot, n, axes, area, dots);
    tf_figure_end(page, plot->series, plot->series_count);
}

/* Cut between the characters of UTF-8. */
static const char *shortened(struct tf_pool *pool, const char *label)
{
    if (strlen(label) <= LONGEST_LABEL)
        return label;
    int length = LONGEST_LABEL - 3;
    while (length > 0 && (label[length] & 0xc0) == 0x80)
        length--;
    return tf_format(pool, "%.*s…", length, label);
}

/* Where the bar of a series ends. */
static double bar_end(const struct tf_bar_plot *plot, int row, int series)
{
    double end = 0;
    for (int n = plot->stacked ? 0 : series; n <= series; n++)
        end += isfinite(plot->series[n].values[row]) ? plot->series[n].values[row] : 0;
    return end;
}

/* The same for one end of its whisker. */
static double whisker_end(const struct tf_bar_plot *plot, int row, int series, const double *ends)
{
    const double beyond = ends ? ends[row] - plot->series[series].values[row] : 0;
    return bar_end(plot, row, series) + (isfinite(beyond) ? beyond : 0);
}

/* The area is the bar's own line, and `scale` is in pixels for each unit. */
static void put_bar(struct tf_page *page, const struct tf_bar_plot *plot, int row, int n,
                    struct tf_area area, double scale)
{
    const struct tf_plot_series *series = &plot->series[n];
    const double value = series->values[row], end = bar_end(plot, row, n),
                 low = area.x + scale * whisker_end(plot, row, n, series->low),
                 high = area.x + scale * whisker_end(plot, row, n, series->high);
    if (isfinite(value))
        tf_page_markup(page,
                       "<rect class='bar c%d' x='%.1f' y='%.1f' width='%.1f' height='%.1f'>"
                       "<title>%s</title></rect>",
                       n % TF_PLOT_COLOURS, area.x + scale * (end - value), area.y,
                       scale * fmax(value, 0), area.height - 1, tf_page_number(page, value, 4));
    if (high > low)
        tf_page_markup(page, "<path class='whisker' d='M%.1f %.1fv7m0 -3.5H%.1fm0 -3.5v7'/>", low,
                       area.y + 3, high);
    if (plot->stacked ? n == plot->series_count - 1 : isfinite(value))
        tf_page_markup(page, "<text class='start' x='%.1f' y='%.1f'>%s</text>\n", high + 4,
                       area.y + area.height / 2, tf_page_number(page, end, 3));
}

void tf_plot_bars(struct tf_page *page, const struct tf_bar_plot *plot)
{
    double most = 0, letters = 0;
    for (int row = 0; row < plot->rows; row++) {
        letters = fmax(letters, (double)strnlen(plot->labels[row], LONGEST_LABEL));
        for (int n = 0; n < plot->series_count; n++)
            most = fmax(most, whisker_end(plot, row, n, plot->series[n].high));
    }
    const struct tf_axis axis = tf_axis_between(plot->value_label, 0, most);
    const double pitch = BAR_HEIGHT * (plot->stacked ? 1 : plot->series_count) + 5,
                 left = 12 + 6.5 * letters;
    const struct tf_area area = {left, 6, fmax(TF_FIGURE_WIDTH - left - 52, 280),
                                 pitch * plot->rows};
    tf_figure_begin(page, plot->title, left + area.width + 52, area.y + area.height + 38);
    tf_axis_draw(page, &axis, area, TF_BELOW, true);
    for (int row = 0; row < plot->rows; row++) {
        const double top = area.y + pitch * row;
        tf_page_element(
            page,
            tf_format(page->pool, "text class='end' x='%.1f' y='%.1f'", left - 6, top + pitch / 2),
            shortened(page->pool, plot->labels[row]));
        for (int n = 0; n < plot->series_count; n++)
            put_bar(page, plot, row, n,
                    (struct tf_area){left, top + 3 + (plot->stacked ? 0 : n * BAR_HEIGHT),
                                     area.width, BAR_HEIGHT},
                    area.width / axis.to);
    }
    tf_page_markup(page, "<path class='rule' d='M%.1f %.1fv%.1fh%.1f'/>", left, area.y, area.height,
                   area.width);
    tf_figure_end(page, plot->series, plot->series_count);
}
