#include "flow/bonds.h"

#include "faces.h"

#include <math.h>

/* A cell is thin under this share of the next one in its column, or of one of its own side faces.
 */
#define OF_NEIGHBOUR (1.0 / 32)
#define OF_FACE 0.25

struct search {
    struct tf_bonds *bonds;
    struct tf_pool *pool;
    const struct tf_tiling *tiling;
    double *maps[3];           /* the thicknesses of this level, at T, U and V points */
    double *joined, *thickest; /* of the cells above that move as one, and of their side faces */
};

static double thickest_face(const struct search *s, int i, int j, int k)
{
    const struct tf_grid *grid = s->tiling->grid;
    double thickest = 0;
    for (int side = 0; side < 4; side++) {
        const enum tf_point point = TF_U + side / 2;
        const long own = (long)j * grid->nx + i,
                   face = side % 2 ? own
                          : i > 0 && j > 0
                              ? own - (side ? grid->nx : 1)
                              : tf_grid_onward(grid, point, i - (side == 0), j - (side == 2), NULL);
        if (face >= 0 && tf_grid_is_wet(grid, point, face, k) && s->maps[point][face] > thickest)
            thickest = s->maps[point][face];
    }
    return thickest;
}

/* Later parts of a step change some cells one by one, and so would part them. */
static bool may_bond(const struct tf_grid *grid, int k)
{
    return !(k == 1 && grid->open.top) && !(k == grid->nz - 1 && grid->open.bottom);
}

static void search_level(const struct search *s, int k)
{
    const struct tf_grid *grid = s->tiling->grid;
    const struct tf_box window = s->tiling->window;
    struct tf_bonds *bonds = s->bonds;
    for (int j = window.j; j < window.j + window.nj; j++)
        for (int i = window.i; i < window.i + window.ni; i++) {
            const long column = (long)j * grid->nx + i;
            if (!tf_grid_is_wet(grid, TF_T, column, k))
                continue;
            const double own = s->maps[TF_T][column], above = s->joined[column],
                         face = thickest_face(s, i, j, k);
            const bool bonded = k > grid->tops[TF_T][column] && may_bond(grid, k) &&
                                (own < OF_NEIGHBOUR * above || above < OF_NEIGHBOUR * own ||
                                 own < OF_FACE * face || above < OF_FACE * s->thickest[column]);
            s->joined[column] = own + (bonded ? above : 0);
            s->thickest[column] = bonded ? fmax(face, s->thickest[column]) : face;
            if (!bonded)
                continue;
            TF_APPEND(s->pool, bonds->columns, bonds->count, column);
            bonds->own_count +=
                s->tiling->tiles[tf_tiling_find(s->tiling, column)].rank == s->tiling->rank;
        }
    bonds->first[k + 1] = bonds->count;
}

/* Where every level is alike throughout, only their ratios can make a bond. */
static bool is_smooth(const struct tf_layers thicknesses[3], int nz)
{
    bool smooth = true;
    for (int point = TF_T; point <= TF_V; point++)
        smooth &= thicknesses[point].rank == TF_PROFILE;
    for (int k = 0; k < nz && smooth; k++) {
        const double own = thicknesses[TF_T].profile[k],
                     above = thicknesses[TF_T].profile[k - (k > 0)];
        smooth = fmin(own, above) >= OF_NEIGHBOUR * fmax(own, above) &&
                 own >= OF_FACE * fmax(thicknesses[TF_U].profile[k], thicknesses[TF_V].profile[k]);
    }
    return smooth;
}

int tf_bonds_find(struct tf_bonds *bonds, struct tf_pool *pool, const struct tf_tiling *tiling,
                  const struct tf_layers thicknesses[3], struct tf_error *err)
{
    const struct tf_grid *grid = tiling->grid;
    *bonds = (struct tf_bonds){.first = TF_NEW(pool, int, grid->nz + 1)};
    if (!tiling->own_count || grid->moving || grid->circled || grid->region ||
        is_smooth(thicknesses, grid->nz))
        return TF_OK;
    struct tf_pool scratch = {0};
    const long columns = tf_grid_columns(grid);
    double *maps = TF_NEW(&scratch, double, 5 * columns);
    const struct search s = {bonds,
                             pool,
                             tiling,
                             {maps, maps + columns, maps + 2 * columns},
                             maps + 3 * columns,
                             maps + 4 * columns};
    int status = TF_OK;
    for (int k = 0; k < grid->nz && status == TF_OK; k++) {
        for (int point = TF_T; point <= TF_V && status == TF_OK; point++)
            status =
                tf_layers_read(&thicknesses[point], grid, k, tiling->window, s.maps[point], err);
        search_level(&s, k);
    }
    tf_pool_release(&scratch);
    return status;
}

struct bonded {
    const struct tf_bonds *bonds;
    const struct tf_grid *grid;
    struct tf_layers vertical;
};

static int read_bonded(const void *self, int k, struct tf_box window, double *map,
                       struct tf_error *err)
{
    const struct bonded *b = self;
    TF_TRY(tf_layers_read(&b->vertical, b->grid, k, window, map, err));
    for (int n = b->bonds->first[k]; n < b->bonds->first[k + 1]; n++)
        map[b->bonds->columns[n]] = TF_BOND;
    return TF_OK;
}

struct tf_layers tf_bonds_over(const struct tf_bonds *bonds, struct tf_pool *pool,
                               const struct tf_grid *grid, struct tf_layers vertical)
{
    if (!bonds->count)
        return vertical;
    struct bonded *bonded = TF_NEW(pool, struct bonded, 1);
    *bonded = (struct bonded){bonds, grid, vertical};
    return (struct tf_layers){TF_VOLUME, TF_W, .read = read_bonded, bonded};
}
