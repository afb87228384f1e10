#include "report/graticule.h"

#include "base/numbers.h"

#include <math.h>

#define MOST_LINES 12  /* of each kind */
#define WIDEST_QUAD 60 /* [degrees]; a wider one holds a pole, or false positions */

struct point {
    double x, y;
};

struct drawing {
    struct tf_page *page;
    const struct tf_lattice *lattice;
    double width, height;
};

static struct point point_at(const struct drawing *d, int i, int j)
{
    const struct tf_lattice *lattice = d->lattice;
    return (struct point){d->width * (tf_lattice_cell(lattice, 0, i) + 0.5) / lattice->cells[0],
                          d->height *
                              (1 - (tf_lattice_cell(lattice, 1, j) + 0.5) / lattice->cells[1])};
}

/* Where a line passes through the quad north-east of a point, if it does. */
static bool cross_quad(const struct drawing *d, int along, double degrees, int i, int j,
                       struct point ends[2])
{
    static const int corners[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    double beyond[5];
    for (int n = 0; n < 5; n++) {
        beyond[n] =
            d->lattice
                ->degrees[along][(j + corners[n][1]) * d->lattice->points[0] + i + corners[n][0]] -
            degrees;
        beyond[n] += beyond[n] < -180 ? 360 : beyond[n] > 180 ? -360 : 0;
        if (!(fabs(beyond[n]) < WIDEST_QUAD))
            return false;
    }
    int found = 0;
    for (int n = 0; n < 4 && found < 2; n++) {
        if ((beyond[n] < 0) == (beyond[n + 1] < 0))
            continue;
        const double share = beyond[n] / (beyond[n] - beyond[n + 1]);
        const struct point a = point_at(d, i + corners[n][0], j + corners[n][1]),
                           b = point_at(d, i + corners[n + 1][0], j + corners[n + 1][1]);
        ends[found++] = (struct point){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)};
    }
    return found == 2;
}

/* A meridian has its name near the bottom, and a parallel near the left, clear of the edges. */
static void put_line(const struct drawing *d, int along, double degrees)
{
    struct point ends[2], label = {NAN, NAN};
    tf_page_markup(d->page, "<path d='");
    for (int j = 0; j + 1 < d->lattice->points[1]; j++)
        for (int i = 0; i + 1 < d->lattice->points[0]; i++) {
            if (!cross_quad(d, along, degrees, i, j, ends))
                continue;
            const struct point p = ends[0];
            tf_page_markup(d->page, "M%.1f %.1f %.1f %.1f", p.x, p.y, ends[1].x, ends[1].y);
            if (p.x > 15 && p.x < d->width - 15 && p.y > 6 && p.y < d->height - (along ? 18 : 6) &&
                !(along ? p.x >= label.x : p.y <= label.y))
                label = p;
        }
    tf_page_markup(d->page, "'/>\n");
    if (isfinite(label.x))
        tf_page_markup(d->page, "<text x='%.1f' y='%.1f'>%s</text>\n", label.x, label.y,
                       tf_axis_tick_text(d->page, TF_LONGITUDES + along, degrees));
}

static void put_lines(const struct drawing *d, int along)
{
    const struct tf_lattice *lattice = d->lattice;
    double first = NAN, low = INFINITY, high = -INFINITY;
    for (int n = 0; n < lattice->points[0] * lattice->points[1]; n++) {
        const double degrees = lattice->degrees[along][n];
        first = isnan(first) ? degrees : first;
        low = fmin(low, first + remainder(degrees - first, 360));
        high = fmax(high, first + remainder(degrees - first, 360));
    }
    if (!(high > low))
        return;
    if (high - low > 360 - WIDEST_QUAD) {
        low = -180;
        high = 180;
    }
    const double step = tf_axis_step(TF_LONGITUDES + along, (high - low) / 6),
                 start = ceil(low / step);
    for (int n = 0; n < MOST_LINES && (start + n) * step <= high && n * step < 360; n++)
        put_line(d, along, (start + n) * step);
}

const char *tf_graticule_define(struct tf_page *page, const struct tf_lattice *lattice,
                                double width, double height)
{
    tf_page_markup(page, "<svg class='unseen'><defs><g id='graticule' class='graticule'>\n");
    for (int along = 0; along < 2; along++)
        put_lines(&(struct drawing){page, lattice, width, height}, along);
    tf_page_markup(page, "</g></defs></svg>\n");
    return "graticule";
}
