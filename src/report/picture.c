#include "report/picture.h"

#include "base/numbers.h"
#include "page/plots.h"
#include "report/colours.h"

#include <math.h>

#define MOST_COLUMNS 360 /* of pixels */
#define MOST_ROWS 240
#define BAR_WIDTH 12

struct tf_extent tf_extent_of(struct tf_pool *pool, const char *label, enum tf_axis_kind kind,
                              const double *edges, int cells, enum tf_direction direction)
{
    const bool reversed = (edges[0] < edges[cells]) == (direction == TF_DOWNWARD),
               upright = direction != TF_RIGHTWARD;
    double *drawn = TF_NEW(pool, double, cells + 1);
    for (int n = 0; n <= cells; n++)
        drawn[n] = edges[reversed ? cells - n : n];
    const struct tf_extent extent = {{label, drawn[0], drawn[cells], kind, drawn, cells},
                                     cells,
                                     tf_min(cells, upright ? MOST_ROWS : MOST_COLUMNS),
                                     TF_NEW(pool, int, cells)};
    for (int n = 0; n < cells; n++)
        extent.pixel_of[n] =
            (int)((long)(reversed != upright ? cells - 1 - n : n) * extent.pixels / cells);
    return extent;
}

long tf_picture_pixels(const struct tf_picture *picture)
{
    return (long)picture->x->pixels * picture->y->pixels;
}

/* The cells of a row of pixels are first added down their columns, which the compiler vectorises.
 */
struct band {
    double *row, *sums, *wet;
    int rows;
};

static void add_row(struct band *band, int cells)
{
#pragma omp simd
    for (int i = 0; i < cells; i++) {
        const double value = band->row[i];
        band->sums[i] += value == value ? value : 0;
        band->wet[i] += value == value ? 1 : 0;
    }
    band->rows++;
}

static void finish_band(struct band *band, const struct tf_extent *x, double *pixels)
{
    for (int i = 0; i < x->cells;) {
        const int first = i, pixel = x->pixel_of[i];
        double sum = 0, wet = 0;
        for (; i < x->cells && x->pixel_of[i] == pixel; i++) {
            sum += band->sums[i];
            wet += band->wet[i];
            band->sums[i] = band->wet[i] = 0;
        }
        pixels[pixel] = 2 * wet >= (i - first) * band->rows ? sum / wet : NAN;
    }
    band->rows = 0;
}

void tf_picture_read(struct tf_picture *picture, struct tf_pool *pool, struct tf_slab slab,
                     const int records[])
{
    const struct tf_extent *x = picture->x, *y = picture->y;
    const long pixels = tf_picture_pixels(picture);
    const bool section = slab.layer == TF_ALL_LAYERS;
    struct band band = {TF_NEW(pool, double, tf_max(x->cells, slab.variable->columns)),
                        TF_NEW(pool, double, x->cells), TF_NEW(pool, double, x->cells)};
    picture->values = TF_NEW(pool, double, pixels * picture->frames);
    for (int frame = 0; frame < picture->frames; frame++)
        for (int n = 0; n < y->cells; n++) {
            tf_written_row(slab.variable, records[frame], section ? n : slab.layer,
                           section ? slab.row : n, band.row);
            add_row(&band, x->cells);
            if (n + 1 == y->cells || y->pixel_of[n + 1] != y->pixel_of[n])
                finish_band(&band, x,
                            picture->values + frame * pixels + (long)y->pixel_of[n] * x->pixels);
        }
}

static void begin_image(struct tf_page *page, struct tf_area area, bool enlarged)
{
    tf_page_markup(
        page,
        "<image x='%.1f' y='%.1f' width='%.1f' height='%.1f' preserveAspectRatio='none'%s href='",
        area.x, area.y, area.width, area.height, enlarged ? " class='cells'" : "");
}

/* A frame stands from its `data-from` until the next, so one that changes nothing is left out. */
static int put_frames(const struct tf_picture *picture, const struct tf_scale *scale,
                      struct tf_page *page, struct tf_area area, struct tf_error *err)
{
    const long pixels = tf_picture_pixels(picture);
    unsigned char *shades = tf_alloc_raw(page->pool, pixels * picture->frames);
    tf_scale_shade(scale, picture->values, pixels * picture->frames, shades);
    tf_page_markup(page, "<g class='frames'>\n");
    for (int frame = 0; frame < picture->frames; frame++, shades += pixels) {
        if (frame > 0 && memcmp(shades, shades - pixels, pixels) == 0)
            continue;
        begin_image(page, area,
                    picture->x->pixels < area.width || 2 * picture->y->pixels < area.height);
        TF_TRY(tf_scale_png(scale, page, shades, picture->x->pixels, picture->y->pixels, err));
        tf_page_markup(page, "' data-from='%d'/>\n", frame);
    }
    tf_page_markup(page, "</g>\n");
    return TF_OK;
}

/* A point on the bar's end tells that values pass it. */
static int put_colour_bar(struct tf_scale scale, const char *units, struct tf_page *page,
                          struct tf_area area, struct tf_error *err)
{
    unsigned char shades[TF_SHADES];
    for (int n = 0; n < TF_SHADES; n++)
        shades[n] = (unsigned char)(TF_SHADES - 1 - n);
    begin_image(page, area, true);
    TF_TRY(tf_scale_png(&scale, page, shades, 1, TF_SHADES, err));
    tf_page_markup(page, "'/>\n");
    tf_figure_outline(page, area);
    for (int top = 0; top < 2; top++)
        if (top ? scale.max - scale.background > scale.axis.to
                : scale.min - scale.background < scale.axis.from)
            tf_page_markup(page, "<path class='rule' d='M%.1f %.1fl%d %dl%d %d'/>", area.x,
                           area.y + (top ? 0 : area.height), BAR_WIDTH / 2, top ? -7 : 7,
                           BAR_WIDTH / 2, top ? 7 : -7);
    scale.axis.label = scale.background == 0 ? units
                                             : tf_format(page->pool, "%s above %s", units,
                                                         tf_page_number(page, scale.background, 7));
    tf_axis_draw(page, &scale.axis, area, TF_RIGHT, false);
    return TF_OK;
}

static const char *range_text(const struct tf_scale *scale, const char *units, struct tf_page *page)
{
    if (scale->min > scale->max)
        return "no values";
    units = *units ? tf_format(page->pool, " [%s]", units) : "";
    if (scale->uniform)
        return tf_format(page->pool, "%s%s throughout", tf_page_number(page, scale->max, 7), units);
    const int digits = 4 + (int)fmax(0, log10(fabs(scale->max) / (scale->max - scale->min)));
    return tf_format(page->pool, "%s to %s%s", tf_page_number(page, scale->min, digits),
                     tf_page_number(page, scale->max, digits), units);
}

int tf_picture_draw(const struct tf_picture *picture, struct tf_page *page, struct tf_error *err)
{
    const struct tf_scale scale = tf_scale_fit(picture->values, tf_picture_pixels(picture),
                                               picture->frames, picture->centred);
    const struct tf_area area = {58, 8, picture->width, picture->height};
    const char *units = strcmp(picture->units, "1") == 0 ? "" : picture->units;
    tf_figure_begin(page, picture->title, TF_FIGURE_WIDTH, area.y + area.height + 38);
    TF_TRY(put_frames(picture, &scale, page, area, err));
    if (picture->overlay)
        tf_page_markup(page, "<use href='#%s' x='%.1f' y='%.1f'/>\n", picture->overlay, area.x,
                       area.y);
    tf_figure_outline(page, area);
    tf_axis_draw(page, &picture->x->axis, area, TF_BELOW, false);
    tf_axis_draw(page, &picture->y->axis, area, TF_LEFT, false);
    if (!scale.uniform)
        TF_TRY(put_colour_bar(
            scale, units, page,
            (struct tf_area){area.x + area.width + 10, area.y, BAR_WIDTH, area.height}, err));
    tf_figure_end(page, &(struct tf_plot_series){range_text(&scale, units, page)}, 1);
    return TF_OK;
}
