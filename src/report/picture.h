/* A map or a section in colours, with axes and a colour bar, and a frame for each snapshot. */
#ifndef TF_REPORT_PICTURE_H
#define TF_REPORT_PICTURE_H

#include "io/readback.h"
#include "page/axis.h"

#define TF_PICTURE_WIDTH 316
#define TF_SECTION_HEIGHT 190

/* How one dimension of a file lies in a picture. */
struct tf_extent {
    struct tf_axis axis;
    int cells, pixels;
    int *pixel_of; /* each cell, from the left or from the top */
};

enum tf_direction { TF_RIGHTWARD, TF_UPWARD, TF_DOWNWARD }; /* in which the values grow */

/* `edges` bound the cells in the file's order, rising or falling. */
struct tf_extent tf_extent_of(struct tf_pool *pool, const char *label, enum tf_axis_kind kind,
                              const double *edges, int cells, enum tf_direction direction);

struct tf_picture {
    const char *title, *units;
    const struct tf_extent *x, *y;
    double width, height; /* on the page */
    int frames;           /* a lone one is not under the slider */
    double *values;       /* by frame, row and column; NaN is land */
    bool centred;         /* on 0 */
    const char *overlay;  /* the id of some SVG, or NULL */
};

/* A variable's map at a layer, or with TF_ALL_LAYERS its section along a row. */
#define TF_ALL_LAYERS (-1)
struct tf_slab {
    const struct tf_written *variable;
    int layer, row;
};

/* Makes the values, with a frame for each record. A pixel is the mean of its wet cells, or land if
 * most are dry. */
void tf_picture_read(struct tf_picture *picture, struct tf_pool *pool, struct tf_slab slab,
                     const int records[]);

long tf_picture_pixels(const struct tf_picture *picture); /* of a frame */

int tf_picture_draw(const struct tf_picture *picture, struct tf_page *page, struct tf_error *err);

#endif
