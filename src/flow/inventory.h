/* What the files of a stored flow hold: each variable that has a role, and its records in time. */
#ifndef TF_FLOW_INVENTORY_H
#define TF_FLOW_INVENTORY_H

#include "flow/roles.h"
#include "flow/source.h"

struct tf_entry {
    struct tf_gridded gridded;
    bool velocity, dated;
    double time, begin, end;
};

/* One variable's records, through all the files. */
struct tf_sequence {
    struct tf_entry *entries;
    int count;
    struct tf_dataset *open; /* the last that was read, whose cache the next record may need */
};

/* Starts with its first three members. */
struct tf_inventory {
    const struct tf_case *c;
    struct tf_catalog files;
    bool geographic; /* whether they are on longitudes and latitudes, rather than on a mesh */
    struct tf_sequence sequences[TF_ROLES];
    const struct tf_variable *dated; /* the first variable with a calendar */
    enum tf_calendar calendar;
};

/* Looks for a role's variable; the flow along x comes first, and the one along y must be there too.
 */
int tf_inventory_add(struct tf_inventory *inventory, struct tf_pool *pool, enum tf_role role,
                     struct tf_error *err);

/* Checks that a role's variables lie on a grid. They can be read from then on. */
int tf_inventory_fit(struct tf_inventory *inventory, struct tf_pool *pool, enum tf_role role,
                     const struct tf_grid *grid, struct tf_error *err);

/* Both. */
int tf_inventory_take(struct tf_inventory *inventory, struct tf_pool *pool, enum tf_role role,
                      const struct tf_grid *grid, struct tf_error *err);

static inline bool tf_inventory_has(const struct tf_inventory *inventory, enum tf_role role)
{
    return inventory->sequences[role].count > 0;
}

/* A variable at one of the flow's records, which is about to be read. */
const struct tf_entry *tf_inventory_entry(struct tf_inventory *inventory, enum tf_role role,
                                          int record);

/* The same as layers, which last until the pool is released. */
int tf_inventory_layers(struct tf_inventory *inventory, enum tf_role role, int record,
                        const struct tf_grid *grid, struct tf_pool *pool, struct tf_layers *layers,
                        struct tf_error *err);

/* A record's temperature and salinity, if there are both. */
int tf_inventory_hydrography(struct tf_inventory *inventory, int record, const struct tf_grid *grid,
                             struct tf_pool *pool, struct tf_layers layers[2],
                             struct tf_error *err);

/* A source with the records' times and the variables' names, for the caller to complete. */
struct tf_flow_source tf_inventory_source(const struct tf_inventory *inventory,
                                          struct tf_pool *pool);

#endif
