/* Reads back a file that series.h wrote, as fast as it was written: it opens only the variables
 * that are asked for, and unpacks only the rows. What cannot be read is NaN, and fails
 * tf_readback_status. */
#ifndef TF_IO_READBACK_H
#define TF_IO_READBACK_H

#include "base/pool.h"

struct tf_readback;

/* A variable. Its last dimensions are the columns, the rows and the layers; one that it lacks has
 * the length 1. */
struct tf_written {
    int records, layers, rows, columns;
    struct tf_written_source *source;
};

int tf_readback_open(struct tf_readback **result, struct tf_pool *pool, const char *path,
                     struct tf_error *err);

/* Both take NULL for a file without variables. The first returns NULL for a name that it lacks. */
const struct tf_written *tf_readback_find(struct tf_readback *file, const char *format, ...)
    TF_PRINTF(2, 3);
int tf_readback_status(const struct tf_readback *file, struct tf_error *err);

/* What follows the prefix in each name that starts with it, and then NULL. */
const char **tf_readback_endings(struct tf_readback *file, const char *prefix);

/* A text attribute, or "". */
const char *tf_written_attribute(const struct tf_written *variable, const char *name);

/* With NaN in the gaps, and before the first record. Further rows of the same map cost little. */
void tf_written_row(const struct tf_written *variable, int record, int layer, int row,
                    double *values);

/* All the rows of the first layer; they belong to the file's pool. */
double *tf_written_map(const struct tf_written *variable, int record);

/* One of a list of texts. */
const char *tf_written_text(const struct tf_written *variable, int column);

#endif
