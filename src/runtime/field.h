/* A field: one block for each of this rank's tiles, with a halo.
 *
 * Within a block x runs fastest, then the level, then y, then the component, so that a slab's
 * levels lie together. Fields come in and go out one level at a time. */
#ifndef TF_RUNTIME_FIELD_H
#define TF_RUNTIME_FIELD_H

#include "runtime/task.h"

struct tf_field {
    struct tf_runtime *runtime;
    const struct tf_tiling *tiling;
    enum tf_rank rank;
    int components;
    struct tf_block **blocks; /* by tile; NULL for other ranks' tiles */
};

/* All zeros. Its memory is reserved now, so that too large a run is refused at once. */
int tf_field_new(struct tf_field *field, struct tf_pool *pool, struct tf_runtime *runtime,
                 const struct tf_tiling *tiling, const char *name, enum tf_rank rank,
                 int components, struct tf_error *err);

/* Replaces the field, halos included: its first `count` components by these layers, and the others
 * by nothing in particular. Waits for the tasks that use the field. */
int tf_field_load(const struct tf_field *field, const struct tf_layers layers[], int count,
                  struct tf_error *err);

/* The same from whole maps at cell centres: one for each level of each component in turn. */
void tf_field_load_maps(const struct tf_field *field, const double *maps);

/* Waits until the field is in host memory, and nowhere else. */
void tf_field_bring_home(const struct tf_field *field);

/* Takes the map of one level; points outside every tile are 0. */
typedef int tf_map_sink(void *context, int component, int k, const double *map,
                        struct tf_error *err);

/* Collective. Hands every level of every component to the sink, on rank 0. */
int tf_field_export(const struct tf_field *field, tf_map_sink *sink, void *context,
                    struct tf_error *err);

/* Collective. Gives every rank the first level of a component. */
void tf_field_share(const struct tf_field *field, int component, double *map);

/* An extreme of a map, and the first column that has it. */
struct tf_extreme {
    double value;
    long column; /* -1 if there is none */
};

/* Collective. The largest, or the least, positive value of a map's component over wet columns. */
struct tf_extreme tf_field_extreme(const struct tf_field *field, int component, bool largest);

#endif
