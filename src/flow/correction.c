#include "flow/correction.h"

#include "elliptic/solver.h"

#include <math.h>

/* The second takes away what the solver left of the first, which brings that down to rounding. */
#define PASSES 2

struct tf_correction {
    const struct tf_geometry *geometry;
    struct tf_operator a;
    struct tf_grid plane;
    struct tf_tiling bands;
    struct tf_modes modes;
    struct tf_solver *solver;
    struct tf_field psi; /* on the flow's tiles */
    double *map;
};

void tf_continuity_submit(const struct tf_geometry *geometry, const struct tf_field *transports)
{
    const struct tf_field *map = &geometry->map;
    TF_EACH_TILE (tile, map->tiling)
        tf_submit_continuity(map->runtime, tf_tile_work(map->tiling, tile),
                             (struct continuity_args){0},
                             (union continuity_blocks){.map = map->blocks[tile],
                                                       .transports = transports->blocks[tile]});
}

/* A face conducts what the kernel `correct` makes of it, over all its levels. Beyond an open side
 * psi is 0, and a face on the west or south side is like the next one in. */
static int make_operator(struct tf_correction *c, struct tf_pool *pool, struct tf_error *err)
{
    const struct tf_grid *grid = c->geometry->map.tiling->grid;
    struct tf_operator *a = &c->a;
    *a = (struct tf_operator){grid->nx, grid->ny};
    tf_operator_allocate(a, pool);
    for (int axis = TF_X; axis <= TF_Y; axis++)
        for (int k = 0; k < grid->nz; k++) {
            TF_TRY(tf_layers_read(axis == TF_X ? &grid->e3u : &grid->e3v, grid, k,
                                  tf_grid_box(grid), c->map, err));
            const double *width = (axis == TF_X ? grid->e2 : grid->e1)[TF_U + axis],
                         *distance = (axis == TF_X ? grid->e1 : grid->e2)[TF_U + axis];
            for (int j = -axis; j < grid->ny; j++)
                for (int i = axis - 1; i < grid->nx; i++) {
                    const long face = (long)(j < 0 ? 0 : j) * grid->nx + (i < 0 ? 0 : i);
                    (axis == TF_X ? a->east : a->north)[tf_operator_index(a, i, j)] +=
                        c->map[face] * (width[face] / distance[face]);
                }
        }
    for (int j = 0, column = 0; j < grid->ny; j++)
        for (int i = 0; i < grid->nx; i++, column++)
            a->area[tf_operator_index(a, i, j)] = grid->e1[TF_T][column] * grid->e2[TF_T][column];
    return TF_OK;
}

static int make_fields(struct tf_correction *c, struct tf_pool *pool, struct tf_error *err)
{
    const struct tf_field *map = &c->geometry->map;
    const struct tf_grid *grid = map->tiling->grid;
    c->plane = tf_grid_plane(pool, grid->nx, grid->ny, 1);
    c->map = TF_NEW(pool, double, tf_grid_columns(grid));

    c->modes = (struct tf_modes){.count = 1, .shifts = TF_NEW(pool, double, 1)};
    TF_TRY(tf_runtime_bands(map->runtime, pool, &c->plane, 1, &c->bands, err));
    TF_TRY(
        tf_field_new(&c->modes.rhs, pool, map->runtime, &c->bands, "imbalance", TF_VOLUME, 1, err));
    TF_TRY(tf_field_new(&c->modes.solution, pool, map->runtime, &c->bands, "potential", TF_VOLUME,
                        1, err));
    TF_TRY(tf_field_new(&c->psi, pool, map->runtime, map->tiling, "potential", TF_MAP, 1, err));
    return make_operator(c, pool, err);
}

int tf_correction_new(struct tf_correction **result, struct tf_pool *pool,
                      const struct tf_geometry *geometry, struct tf_error *err)
{
    struct tf_correction *c = *result = TF_NEW(pool, struct tf_correction, 1);
    c->geometry = geometry;
    TF_TRY(tf_agree(geometry->map.runtime->ranks, make_fields(c, pool, err), err));
    return tf_solver_new(&c->solver, pool, &c->a, &c->modes, 1, TF_SOLVER_DEFAULTS, err);
}

static double steepest(const struct tf_grid *grid, const double *psi)
{
    double speed = 0;
    for (long j = 0, column = 0; j < grid->ny; j++)
        for (int i = 0; i < grid->nx; i++, column++)
            speed = fmax(speed,
                         fmax(fabs((i + 1 < grid->nx ? psi[column + 1] : 0) - psi[column]) /
                                  grid->e1[TF_U][column],
                              fabs((j + 1 < grid->ny ? psi[column + grid->nx] : 0) - psi[column]) /
                                  grid->e2[TF_V][column]));
    return speed;
}

/* What a column does not balance is its transport through level face 0. */
static int find_potential(const struct tf_correction *c, const struct tf_field *transports,
                          struct tf_pool *pool, struct tf_error *err)
{
    const struct tf_grid *grid = c->psi.tiling->grid;
    tf_field_share(transports, TF_Z, c->map);
    for (long column = 0; column < tf_grid_columns(grid); column++)
        c->map[column] = -c->map[column];
    struct tf_layers layers = tf_layers_of_maps(pool, grid, c->map);
    TF_TRY(tf_field_load(&c->modes.rhs, &layers, 1, err));
    if (tf_solver_solve(c->solver, 1, &(struct tf_outcome){0}, err) != TF_OK)
        return tf_fail_at(err, TF_ERUN, "cannot make the flow mass-consistent");
    tf_field_share(&c->modes.solution, 0, c->map);
    layers.mirror = TF_NOTHING;
    return tf_field_load(&c->psi, &layers, 1, err);
}

int tf_correction_apply(const struct tf_correction *c, const struct tf_field *transports,
                        double *speed, struct tf_error *err)
{
    const struct tf_geometry *g = c->geometry;
    tf_continuity_submit(g, transports);
    for (int pass = 0; pass < PASSES; pass++) {
        struct tf_pool pool = {0};
        const int status = find_potential(c, transports, &pool, err);
        tf_pool_release(&pool);
        TF_TRY(status);
        *speed = fmax(*speed, steepest(transports->tiling->grid, c->map));
        TF_EACH_TILE (tile, transports->tiling)
            tf_submit_correct(transports->runtime, tf_face_work(transports->tiling, tile),
                              (struct correct_args){0},
                              (union correct_blocks){.map = g->map.blocks[tile],
                                                     .e3u = g->e3u.blocks[tile],
                                                     .e3v = g->e3v.blocks[tile],
                                                     .psi = c->psi.blocks[tile],
                                                     .transports = transports->blocks[tile]});
        tf_continuity_submit(g, transports);
    }
    return TF_OK;
}
