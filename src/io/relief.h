/* A file of heights above the sea, on longitudes and latitudes. */
#ifndef TF_IO_RELIEF_H
#define TF_IO_RELIEF_H

#include "grid/idealised.h"
#include "io/dataset.h"

/* What is missing is land. `name` may be NULL, and `key` is as for tf_input_find. */
int tf_relief_read(struct tf_relief *relief, struct tf_pool *pool, struct tf_paths paths,
                   const char *name, const char *key, struct tf_error *err);

#endif
