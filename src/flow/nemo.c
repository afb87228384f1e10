#include "flow/nemo.h"

#include <math.h>

#define LAND_VALUE 1e15 /* and beyond */

struct nemo {
    struct tf_inventory *inventory;
    const struct tf_grid *grid;
};

static int open_record(const void *self, int record, struct tf_pool *pool,
                       struct tf_flow_record *out, struct tf_error *err)
{
    const struct nemo *n = self;
    *out = (struct tf_flow_record){0};
    struct tf_layers *const layers[] = {
        [TF_ROLE_U] = &out->transports[0],  [TF_ROLE_V] = &out->transports[1],
        [TF_ROLE_E3U] = &out->thickness[0], [TF_ROLE_E3V] = &out->thickness[1],
        [TF_ROLE_KZ] = &out->vertical,      [TF_ROLE_KU] = &out->lateral[0],
        [TF_ROLE_KV] = &out->lateral[1]};
    for (int role = 0; role < TF_COUNT(layers); role++)
        if (tf_inventory_has(n->inventory, role))
            TF_TRY(
                tf_inventory_layers(n->inventory, role, record, n->grid, pool, layers[role], err));
    for (int axis = 0; axis < 2; axis++)
        out->velocities[axis] =
            tf_inventory_entry(n->inventory, TF_ROLE_U + axis, record)->velocity;
    return TF_OK;
}

static bool wanted(const struct tf_inventory *inventory, enum tf_role role, bool hydrography)
{
    if (role == TF_ROLE_E3U || role == TF_ROLE_E3V)
        return inventory->sequences[TF_ROLE_U + role - TF_ROLE_E3U].entries->velocity;
    if (role == TF_ROLE_KZ)
        return !hydrography && isnan(inventory->c->diffusion.vertical);
    if (role == TF_ROLE_KU || role == TF_ROLE_KV)
        return !hydrography && isnan(inventory->c->diffusion.lateral);
    return role < TF_ROLE_E3T || (hydrography && role != TF_ROLE_GROUND);
}

/* NEMO's own domains end in land. Where the sea touches the edge instead, the first record tells a
 * cut from a wall: it has flow through the east and north sides, and no gaps there. */
static int is_cut_out(struct tf_inventory *inventory, const struct tf_grid *grid, double *map,
                      bool *cut, struct tf_error *err)
{
    const struct tf_sides wet = tf_grid_wet_sides(grid);
    long faces = 0, moving = 0, gaps = 0;
    for (int axis = 0; axis < 2; axis++) {
        const struct tf_gridded *g = &tf_inventory_entry(inventory, TF_ROLE_U + axis, 0)->gridded;
        const struct tf_box side = axis ? (struct tf_box){0, grid->ny - 1, grid->nx, 1}
                                        : (struct tf_box){grid->nx - 1, 0, 1, grid->ny};
        if (!(axis ? wet.north : wet.east_and_west) || g->variable->nx < grid->nx)
            continue;
        TF_TRY(tf_gridded_read(g->variable, g->record, 0, grid, side, map, err));
        TF_EACH_COLUMN (column, side, grid->nx)
            if (grid->levels[TF_T][column]) {
                faces++;
                moving += map[column] != 0;
                gaps += !(fabs(map[column]) < LAND_VALUE);
            }
    }
    *cut = faces ? moving > 0 && gaps == 0
                 : inventory->sequences[TF_ROLE_U].entries->gridded.variable->nx > 1;
    return TF_OK;
}

/* NEMO's last level is land, so water in it shows a cut too. */
static int open_cuts(struct tf_inventory *inventory, struct tf_grid *grid, struct tf_error *err)
{
    const struct tf_case_grid *given = &inventory->c->grid;
    struct tf_pool pool = {0};
    bool cut = given->sides == TF_OPEN;
    const int status =
        given->sides != TF_UNSET
            ? TF_OK
            : is_cut_out(inventory, grid, TF_NEW(&pool, double, tf_grid_columns(grid)), &cut, err);
    tf_pool_release(&pool);
    if (cut)
        tf_grid_open_sides(grid, tf_grid_wet_sides(grid));
    grid->open.bottom = tf_grid_reaches_last_level(grid) &&
                        (given->bottom == TF_UNSET ? tf_grid_has_open_side(grid) && grid->nz > 1
                                                   : given->bottom == TF_OPEN);
    return status;
}

int tf_nemo_open(struct tf_flow_source *source, struct tf_inventory *inventory,
                 struct tf_grid *grid, struct tf_pool *pool, bool hydrography, struct tf_error *err)
{
    for (int role = 0; role < TF_ROLES; role++)
        if (wanted(inventory, role, hydrography))
            TF_TRY(tf_inventory_take(inventory, pool, role, grid, err));
    if (tf_inventory_has(inventory, TF_ROLE_KU) != tf_inventory_has(inventory, TF_ROLE_KV))
        return tf_case_fail(inventory->c, err, "flow.files",
                            "the lateral diffusivity is there for one direction only; name both "
                            "flow.variables.ku and kv, or set diffusion.lateral");
    struct nemo *nemo = TF_NEW(pool, struct nemo, 1);
    *nemo = (struct nemo){inventory, grid};
    *source = tf_inventory_source(inventory, pool);
    source->open = open_record;
    source->self = nemo;
    return hydrography ? TF_OK : open_cuts(inventory, grid, err);
}
