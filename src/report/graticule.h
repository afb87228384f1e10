/* Parallels and meridians over a map of a curved grid. */
#ifndef TF_REPORT_GRATICULE_H
#define TF_REPORT_GRATICULE_H

#include "page/axis.h"

/* Some of a grid's rows and columns, with the first and the last. Both pairs are x and then y. */
struct tf_lattice {
    int cells[2], points[2];
    double *degrees[2]; /* by row; NaN where unknown */
};

/* The cell of a point. */
static inline int tf_lattice_cell(const struct tf_lattice *lattice, int along, int point)
{
    const int points = lattice->points[along];
    return points > 1 ? (int)((long)point * (lattice->cells[along] - 1) / (points - 1)) : 0;
}

/* Defines SVG for a map of this size, and returns its id. */
const char *tf_graticule_define(struct tf_page *page, const struct tf_lattice *lattice,
                                double width, double height);

#endif
