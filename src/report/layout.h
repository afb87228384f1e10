/* Where the cells of a run's files lie: the axes of its maps and sections. */
#ifndef TF_REPORT_LAYOUT_H
#define TF_REPORT_LAYOUT_H

#include "report/picture.h"

/* Of tracers.nc. A map keeps to the file's rows and columns. Where those are not parallels and
 * meridians, its axes count them, and a graticule lies over it. */
struct tf_map_layout {
    struct tf_extent x, y;
    double width, height;
    const char *graticule; /* its id, or NULL */
    bool box, indexed;
};

void tf_layout_map(struct tf_map_layout *map, struct tf_page *page, struct tf_readback *tracers,
                   bool box);

/* Such as "at 28°N". */
const char *tf_layout_row_text(const struct tf_map_layout *map, struct tf_page *page, int row);

/* Of either file. */
struct tf_levels_layout {
    struct tf_extent extent;
    const double *centres;
    const char *units;
};

struct tf_levels_layout tf_layout_levels(struct tf_pool *pool, struct tf_readback *file);

/* The rows of zonal.nc, from left to right. */
struct tf_extent tf_layout_rows(struct tf_pool *pool, struct tf_readback *zonal,
                                const struct tf_map_layout *map);

/* Of cell n from the axis's start. */
double tf_layout_centre(const struct tf_extent *extent, int n);

#endif
