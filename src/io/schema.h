/* What an output file holds, as plain data. */
#ifndef TF_IO_SCHEMA_H
#define TF_IO_SCHEMA_H

#include "base/pool.h"

#include <stdbool.h>

#define TF_FILL_VALUE 1e20
#define TF_RECORDS 0 /* the length of the dimension that grows */

enum tf_type { TF_DOUBLE, TF_SINGLE, TF_INTEGER, TF_TEXT };

struct tf_schema_dimension {
    const char *name;
    long length;
};

struct tf_schema_variable {
    const char *name;
    const char *dimensions; /* their names, separated by spaces */
    enum tf_type type;
    bool has_gaps;              /* where it holds TF_FILL_VALUE */
    const void *values;         /* all, as doubles or strings; or NULL, if they come map by map */
    const char *attributes[16]; /* name, text, name, text, ... */
};

/* Starts as {pool}. */
struct tf_schema {
    struct tf_pool *pool;
    const char *attributes[16];
    struct tf_schema_dimension *dimensions;
    struct tf_schema_variable *variables;
    int dimension_count, variable_count;
};

void tf_schema_dimension(struct tf_schema *schema, const char *name, long length);
void tf_schema_variable(struct tf_schema *schema, struct tf_schema_variable variable);

/* A name that is used twice, or NULL. */
const char *tf_schema_clash(const struct tf_schema *schema);

/* At least the size of the values that it holds. */
long tf_schema_bytes(const struct tf_schema *schema);

/* The rest is for io alone; it takes open NetCDF files, and returns NetCDF's status. */

/* Fails if the file gives a dimension another length, and tells whether it has every variable. */
int tf_schema_compare(const struct tf_schema *schema, int file, bool *complete);

/* Defines what the file does not have yet.
 * `compressed` gives each variable without values one chunk per map. */
int tf_schema_define(const struct tf_schema *schema, int file, bool compressed);

#endif
