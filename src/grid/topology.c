#include "grid/topology.h"

#include "base/numbers.h"

#include <math.h>

enum relation { SAME_SHAPE, SAME_PLACE, NEIGHBOURS_X, NEIGHBOURS_Y };

/* Pairs of columns: `first + n step` with `second + n other_step`. */
struct pairs {
    long first, step, second, other_step;
    int count;
};

static bool related(const struct tf_grid *g, enum relation relation, long a, long b)
{
    const double distance = tf_distance(g->lon[a], g->lat[a], g->lon[b], g->lat[b]);
    if (relation == NEIGHBOURS_X || relation == NEIGHBOURS_Y) {
        const double *size = relation == NEIGHBOURS_X ? g->e1[TF_T] : g->e2[TF_T];
        return fabs(distance / (0.5 * (size[a] + size[b])) - 1) < 0.5;
    }
    if (g->levels[TF_T][a] != g->levels[TF_T][b])
        return false;
    if (relation == SAME_PLACE)
        return distance < 0.25 * fmin(g->e1[TF_T][a], g->e2[TF_T][a]);
    return fabs(g->e1[TF_T][a] / g->e1[TF_T][b] - 1) < 1e-5;
}

/* Whether some pairs are wet, and all of those are related. Land may hold anything. */
static bool all_related(const struct tf_grid *g, enum relation relation, struct pairs p)
{
    const bool copies = relation == SAME_SHAPE || relation == SAME_PLACE;
    int wet = 0;
    for (int n = 0; n < p.count; n++) {
        const long a = p.first + n * p.step, b = p.second + n * p.other_step;
        if (a == b || !g->levels[TF_T][a] || (!copies && !g->levels[TF_T][b]))
            continue;
        if (!related(g, relation, a, b))
            return false;
        wet++;
    }
    return wet > 0;
}

/* One direction of the mesh: lines of columns across it. */
struct direction {
    int lines, length;
    long across, along;
    enum relation neighbours;
};

static struct pairs lines(struct direction d, int a, int b)
{
    return (struct pairs){a * d.across, d.along, b * d.across, d.along, d.length};
}

static bool ends_repeat(const struct tf_grid *g, struct direction d, enum relation relation)
{
    return d.lines > 2 && all_related(g, relation, lines(d, 0, d.lines - 2)) &&
           all_related(g, relation, lines(d, d.lines - 1, 1));
}

static bool ends_are_land(const struct tf_grid *g, struct direction d)
{
    for (int n = 0; n < d.length; n++)
        if (g->levels[TF_T][n * d.along] || g->levels[TF_T][n * d.along + (d.lines - 1) * d.across])
            return false;
    return true;
}

/* Returns the width of the stored halo. NEMO's closed sides are land, so wet ends that repeat
 * between two such sides are a channel's, whatever its coordinates. */
static int settle_ends(const struct tf_grid *g, struct direction d, struct direction other,
                       int declared, int halos, bool *periodic)
{
    const bool repeat =
        ends_repeat(g, d, SAME_PLACE) || (ends_are_land(g, other) && ends_repeat(g, d, SAME_SHAPE));
    *periodic =
        declared != TF_UNDECLARED
            ? declared
            : repeat || (d.lines > 3 && all_related(g, d.neighbours, lines(d, 0, d.lines - 1)));
    return *periodic && d.lines > 2 && (halos != TF_UNDECLARED ? halos : repeat);
}

/* The top row against the row `below` under it, reversed about the fold's pivot. */
static bool top_row_mirrors(const struct tf_grid *g, int ring, enum tf_fold fold, int below,
                            enum relation relation)
{
    const int nx = g->nx - 2 * ring, skip = fold == TF_FOLD_T;
    const long top = (long)(g->ny - 1) * g->nx + ring;
    const struct pairs p = {top + skip, 1, top - (long)below * g->nx + nx - 1, -1, nx - skip};
    return g->ny > below && all_related(g, relation, p);
}

static bool fold_is_stored(const struct tf_grid *g, int ring, enum tf_fold fold)
{
    return top_row_mirrors(g, ring, fold, fold == TF_FOLD_T ? 2 : 1, SAME_PLACE);
}

static enum tf_fold recognise_fold(const struct tf_grid *g, int ring)
{
    if (fold_is_stored(g, ring, TF_FOLD_T) || top_row_mirrors(g, ring, TF_FOLD_T, 0, SAME_PLACE))
        return TF_FOLD_T;
    if (fold_is_stored(g, ring, TF_FOLD_F) || top_row_mirrors(g, ring, TF_FOLD_F, 0, NEIGHBOURS_Y))
        return TF_FOLD_F;
    return TF_FOLD_NONE;
}

void tf_topology_settle(struct tf_grid *grid, const struct tf_grid *stored,
                        struct tf_topology declared)
{
    const struct direction x = {stored->nx, stored->ny, 1, stored->nx, NEIGHBOURS_X};
    const struct direction y = {stored->ny, stored->nx, stored->nx, 1, NEIGHBOURS_Y};
    if (declared.fold > TF_FOLD_NONE && declared.periodic_x == TF_UNDECLARED)
        declared.periodic_x = true;
    const int ring_x =
        settle_ends(stored, x, y, declared.periodic_x, declared.halos, &grid->periodic_x);
    const int ring_y =
        settle_ends(stored, y, x, declared.periodic_y, declared.halos, &grid->periodic_y);

    if (declared.fold != TF_UNDECLARED)
        grid->fold = declared.fold;
    else if (grid->periodic_x && !grid->periodic_y)
        grid->fold = recognise_fold(stored, ring_x);
    /* NEMO stores the row beyond the fold exactly when it stores the columns beyond the seam. */
    const int beyond_fold =
        grid->fold != TF_FOLD_NONE && (ring_x || fold_is_stored(stored, ring_x, grid->fold));

    grid->nx = stored->nx - 2 * ring_x;
    grid->ny = stored->ny - 2 * ring_y - beyond_fold;
    grid->stored = (struct tf_box){-ring_x, -ring_y, stored->nx, stored->ny};
}
