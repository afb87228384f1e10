#include "io/schema.h"

#include "io/nc.h"

#include <string.h>

#define NC_TRY(call) TF_TRY(NC(call))

void tf_schema_dimension(struct tf_schema *schema, const char *name, long length)
{
    TF_APPEND(schema->pool, schema->dimensions, schema->dimension_count,
              ((struct tf_schema_dimension){name, length}));
}

void tf_schema_variable(struct tf_schema *schema, struct tf_schema_variable variable)
{
    TF_APPEND(schema->pool, schema->variables, schema->variable_count, variable);
}

const char *tf_schema_clash(const struct tf_schema *schema)
{
    for (int n = 0; n < schema->variable_count; n++) {
        const struct tf_schema_variable *variable = &schema->variables[n];
        for (int earlier = 0; earlier < n; earlier++)
            if (strcmp(variable->name, schema->variables[earlier].name) == 0)
                return variable->name;
        for (int d = 0; d < schema->dimension_count; d++)
            if (strcmp(variable->name, schema->dimensions[d].name) == 0 &&
                strcmp(variable->name, variable->dimensions) != 0)
                return variable->name;
    }
    return NULL;
}

long tf_schema_bytes(const struct tf_schema *schema)
{
    long total = 0;
    for (int n = 0; n < schema->variable_count; n++) {
        long bytes = schema->variables[n].values ? sizeof(double) : 0;
        for (char *rest = tf_format(schema->pool, "%s", schema->variables[n].dimensions); rest;) {
            const char *name = strsep(&rest, " ");
            for (int d = 0; d < schema->dimension_count; d++)
                bytes *= strcmp(name, schema->dimensions[d].name) == 0
                             ? schema->dimensions[d].length
                             : 1;
        }
        total += bytes;
    }
    return total;
}

static int put_attributes(int file, int id, const char *const *attributes)
{
    for (; attributes[0]; attributes += 2)
        if (attributes[1] && *attributes[1])
            NC_TRY(nc_put_att_text(file, id, attributes[0], strlen(attributes[1]), attributes[1]));
    return NC_NOERR;
}

int tf_schema_compare(const struct tf_schema *schema, int file, bool *complete)
{
    int id;
    for (int n = 0; n < schema->dimension_count; n++) {
        size_t length;
        if (NC(nc_inq_dimid(file, schema->dimensions[n].name, &id)) != NC_NOERR)
            continue; /* it comes with the variables that the file lacks */
        NC_TRY(nc_inq_dimlen(file, id, &length));
        if (schema->dimensions[n].length != TF_RECORDS &&
            schema->dimensions[n].length != (long)length)
            return NC_EDIMSIZE;
    }
    *complete = true;
    for (int n = 0; n < schema->variable_count; n++)
        *complete &= NC(nc_inq_varid(file, schema->variables[n].name, &id)) == NC_NOERR;
    return NC_NOERR;
}

static int define_variable(const struct tf_schema *schema,
                           const struct tf_schema_variable *variable, int file, bool compressed,
                           int *id)
{
    int rank = 0, dimensions[4], records = -1;
    size_t chunk[4];
    NC_TRY(nc_inq_unlimdim(file, &records));
    for (char *rest = tf_format(schema->pool, "%s", variable->dimensions); rest; rank++) {
        NC_TRY(nc_inq_dimid(file, strsep(&rest, " "), &dimensions[rank]));
        NC_TRY(nc_inq_dimlen(file, dimensions[rank], &chunk[rank]));
    }
    for (int n = 0; n < rank; n++)
        if (n < rank - 2 || dimensions[n] == records)
            chunk[n] = 1;

    const nc_type type = (const nc_type[]){NC_DOUBLE, NC_FLOAT, NC_INT, NC_STRING}[variable->type];
    const double fill = TF_FILL_VALUE;
    NC_TRY(nc_def_var(file, variable->name, type, rank, dimensions, id));
    if (compressed && !variable->values) {
        NC_TRY(nc_def_var_chunking(file, *id, NC_CHUNKED, chunk));
        NC_TRY(nc_def_var_deflate(file, *id, 1, 1, 1));
    }
    if (variable->has_gaps)
        NC_TRY(nc_put_att_double(file, *id, "_FillValue", type, 1, &fill));
    return put_attributes(file, *id, variable->attributes);
}

int tf_schema_define(const struct tf_schema *schema, int file, bool compressed)
{
    int existing, id;
    NC_TRY(nc_inq_nvars(file, &existing));
    TF_TRY(put_attributes(file, NC_GLOBAL, schema->attributes));
    for (int n = 0; n < schema->dimension_count; n++)
        if (NC(nc_inq_dimid(file, schema->dimensions[n].name, &id)) != NC_NOERR)
            NC_TRY(nc_def_dim(file, schema->dimensions[n].name, schema->dimensions[n].length, &id));
    for (int n = 0; n < schema->variable_count; n++)
        if (NC(nc_inq_varid(file, schema->variables[n].name, &id)) != NC_NOERR)
            TF_TRY(define_variable(schema, &schema->variables[n], file, compressed, &id));
    NC_TRY(nc_enddef(file));
    for (int n = 0; n < schema->variable_count; n++) {
        NC_TRY(nc_inq_varid(file, schema->variables[n].name, &id));
        if (schema->variables[n].values && id >= existing)
            NC_TRY(schema->variables[n].type == TF_TEXT
                       ? nc_put_var(file, id, schema->variables[n].values)
                       : nc_put_var_double(file, id, schema->variables[n].values));
    }
    return NC_NOERR;
}
