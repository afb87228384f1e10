#include "elliptic/hierarchy.h"

#include "base/numbers.h"

#include <math.h>

/* Ratios of the coupling across rows to that along them. Rows merge above the first. Where more
 * than a few are above the second, as at ORCA's equator, they merge while the columns wait. */
#define SQUARE 0.5
#define FLAT 4.0
#define FEW_ROWS 0.05

/* A coarse face conducts what its fine faces do, times their distance between centres over its own.
 * Beside coasts a ratio of 1/2 overshoots, so it is kept above this. */
#define LEAST_RATIO 0.55

#define W_CYCLE_CELLS 2000 /* a second correction gains nothing on smaller grids */
#define COARSEST_CELLS 16

static double mean_conductance(const struct tf_operator *a, const double *faces, int j, int rows)
{
    double sum = 0, open = 0;
    for (int row = j; row < j + rows; row++)
        for (int i = 0; i < tf_operator_width(a); i++) {
            sum += faces[tf_operator_index(a, i, row)];
            open += faces[tf_operator_index(a, i, row)] > 0;
        }
    return open > 0 ? sum / open : 0;
}

/* Between rows j and j + 1. Rows of land may as well merge. */
static double coupling_ratio(const struct tf_operator *a, int j)
{
    const double across = mean_conductance(a, a->north, j, 1),
                 along = mean_conductance(a, a->east, j, 2);
    return across > 0 && along > 0 ? across / along : 1;
}

/* Sets the coarse size. The half row of a fold about a centre joins the row before it, which leaves
 * a fold about a corner. */
static void choose_merges(struct tf_coarse_grid *fine, struct tf_operator *coarse,
                          struct tf_pool *pool)
{
    const struct tf_operator *a = &fine->a;
    int flat = 0;
    for (int j = 0; j + 1 < a->ny; j++)
        flat += coupling_ratio(a, j) > FLAT;
    const bool halve = a->nx > 1 && flat <= FEW_ROWS * a->ny;
    const double least = halve ? SQUARE : a->nx > 1 ? FLAT / 2 : 0;
    *coarse = (struct tf_operator){halve ? (a->nx + 1) / 2 : a->nx, 0, a->periodic,
                                   a->fold ? TF_FOLD_F : TF_FOLD_NONE, a->zonal};
    fine->merged = TF_NEW(pool, int, a->ny + 1);
    for (int j = 0; j < a->ny; coarse->ny++) {
        const bool pair = a->fold == TF_FOLD_T && j >= a->ny - 3
                              ? j == a->ny - 2
                              : j + 1 < a->ny && coupling_ratio(a, j) >= least;
        for (int n = 0; n <= pair; n++)
            fine->merged[j++] = coarse->ny;
    }
    fine->merged[a->ny] = coarse->ny;
}

static double height_of(const struct tf_coarse_grid *grid, int j)
{
    return j < 0 || j >= grid->a.ny ? 0 : grid->heights[j];
}

static double ratio_of(const struct tf_operator *a, double fine, double coarse)
{
    return a->zonal ? fine / coarse : fmax(fine / coarse, LEAST_RATIO);
}

/* Adds row j's faces and areas to the coarse ones. A zonal cell stands for all in its row. */
static void sum_row(const struct tf_coarse_grid *fine, struct tf_coarse_grid *coarse, int j)
{
    const struct tf_operator *a = &fine->a;
    struct tf_operator *c = &coarse->a;
    const int row = j < 0 ? -1 : fine->merged[j], halved = c->nx < a->nx;
    const double cells = a->zonal ? (double)a->nx / c->nx : 1;
    const double along = ratio_of(a, 1, a->zonal ? cells : 1 + halved);
    const double across = row == fine->merged[j + 1]
                              ? 0
                              : ratio_of(a, height_of(fine, j) + height_of(fine, j + 1),
                                         height_of(coarse, row) + height_of(coarse, row + 1));
    for (int i = a->zonal ? 0 : -1; i < tf_operator_width(a); i++) {
        const long from = tf_operator_index(a, i, j), to = tf_operator_index(c, i >> halved, row);
        if ((a->zonal || !halved || i % 2 || i == a->nx - 1) && (c->nx > 1 || !c->periodic))
            c->east[to] += along * a->east[from];
        c->area[to] += cells * a->area[from];
        const bool to_half_row = a->fold == TF_FOLD_T && j == a->ny - 2 && i >= a->nx / 2;
        c->north[to] += (to_half_row ? LEAST_RATIO : cells * across) * a->north[from];
    }
}

/* Pairs of columns need not meet pairs across the fold; the nearest are taken to. */
static void match_fold(struct tf_operator *c)
{
    for (int i = 0; i <= (c->nx - 1) / 2; i++) {
        const long one = tf_operator_index(c, i, c->ny - 1),
                   other = tf_operator_index(c, c->nx - 1 - i, c->ny - 1);
        const bool joined = one != other && c->area[one] > 0 && c->area[other] > 0;
        c->north[one] = c->north[other] = joined ? 0.5 * (c->north[one] + c->north[other]) : 0;
    }
}

static void describe_rows(struct tf_coarse_grid *grid, struct tf_pool *pool)
{
    const struct tf_operator *a = &grid->a;
    grid->rows = TF_NEW(pool, double, (a->ny + 1L) * ROW_ENTRIES);
    for (int j = -1; j < a->ny && a->zonal; j++) {
        tf_row_entry(grid, j, ROW_EAST) = a->east[tf_operator_index(a, 0, j)];
        tf_row_entry(grid, j, ROW_NORTH) = a->north[tf_operator_index(a, 0, j)];
        tf_row_entry(grid, j, ROW_AREA) = a->area[tf_operator_index(a, 0, j)];
    }
    for (int j = 0; j < a->ny; j++)
        for (int i = 0; i < tf_operator_width(a); i++) {
            const double sum = tf_operator_face(a, i, j, 1, 0) + tf_operator_face(a, i, j, -1, 0) +
                               tf_operator_face(a, i, j, 0, 1) + tf_operator_face(a, i, j, 0, -1);
            const double area = a->area[tf_operator_index(a, i, j)];
            grid->stiffness = fmax(grid->stiffness, area > 0 ? sum / area : 0);
        }
}

/* Linear between coarse centres, and constant beyond the last; or else constant throughout. */
static void interpolate_rows(struct tf_coarse_grid *fine, struct tf_coarse_grid *coarse)
{
    for (int j = 0; j < fine->a.ny; j++) {
        const int row = fine->merged[j];
        const bool second = j > 0 && fine->merged[j - 1] == row;
        const int other = second ? row + 1 : row - 1;
        const bool between = fine->a.zonal && coarse->heights[row] > fine->heights[j] &&
                             height_of(coarse, other) > 0;
        const double away = between ? (coarse->heights[row] - fine->heights[j]) /
                                          (coarse->heights[row] + coarse->heights[other])
                                    : 0;
        const int parent = between && !second ? other : row;
        tf_row_entry(fine, j, ROW_PARENT) = parent;
        tf_row_entry(fine, j, ROW_SHARE) = parent < row ? 1 - away : away;
        for (int taker = parent; taker <= parent + between; taker++) {
            if (tf_row_entry(coarse, taker, ROW_END_CHILD) == 0)
                tf_row_entry(coarse, taker, ROW_FIRST_CHILD) = j;
            tf_row_entry(coarse, taker, ROW_END_CHILD) = j + 1;
        }
    }
}

static void coarsen(struct tf_coarse_grid *fine, struct tf_coarse_grid *coarse,
                    struct tf_pool *pool)
{
    choose_merges(fine, &coarse->a, pool);
    tf_operator_allocate(&coarse->a, pool);
    coarse->heights = TF_NEW(pool, double, coarse->a.ny);
    for (int j = 0; j < fine->a.ny; j++)
        coarse->heights[fine->merged[j]] += fine->heights[j];
    for (int j = -1; j < fine->a.ny; j++)
        sum_row(fine, coarse, j);
    if (coarse->a.fold)
        match_fold(&coarse->a);
    describe_rows(coarse, pool);
    interpolate_rows(fine, coarse);
}

static double cells_of(const struct tf_coarse_grid *grid)
{
    return (double)grid->a.nx * grid->a.ny;
}

static bool suffices(const struct tf_coarse_grid *grid, double shift)
{
    return grid->stiffness <= 2 * shift;
}

/* Copying interpolates too poorly for a V-cycle. But no grid may cost more than twice the finest.
 */
void tf_hierarchy_make(struct tf_hierarchy *h, struct tf_pool *pool, const struct tf_operator *a,
                       double least_shift)
{
    *h = (struct tf_hierarchy){1, {{*a, TF_NEW(pool, double, a->ny)}}};
    struct tf_coarse_grid *grid = h->grids;
    for (int j = 0; j < a->ny; j++)
        grid->heights[j] = 1;
    describe_rows(grid, pool);
    double visits = 1;
    for (;
         !suffices(grid, least_shift) && cells_of(grid) > COARSEST_CELLS && h->count < TF_MAX_GRIDS;
         grid++, h->count++) {
        coarsen(grid, grid + 1, pool);
        const bool twice = !a->zonal && cells_of(grid) > W_CYCLE_CELLS &&
                           visits * cells_of(grid + 1) <= cells_of(h->grids);
        visits *= grid->corrections = 1 + twice;
    }
}

int tf_hierarchy_depth(const struct tf_hierarchy *h, double shift)
{
    int depth = 0;
    while (depth + 1 < h->count && !suffices(&h->grids[depth], shift))
        depth++;
    return depth;
}
