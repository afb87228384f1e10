/* zonal.nc: overturning, zonal means and northward transports, by basin. */
#include "model/files.h"

#include <math.h>

/* The mean over a row's sea, or failing that over its land. */
static const double *row_latitudes(struct tf_pool *pool, const struct tf_grid *grid)
{
    double *latitudes = TF_NEW(pool, double, grid->ny);
    for (int j = 0; j < grid->ny; j++) {
        double sum[2] = {0}, count[2] = {0};
        TF_EACH_COLUMN (column, ((struct tf_box){0, j, grid->nx, 1}), grid->nx) {
            const bool wet = grid->levels[TF_T][column] > 0, known = isfinite(grid->lat[column]);
            sum[wet] += known ? grid->lat[column] : 0;
            count[wet] += known;
        }
        const bool wet = count[true] > 0;
        latitudes[j] = count[wet] > 0 ? sum[wet] / count[wet] : TF_FILL_VALUE;
    }
    return latitudes;
}

static const double *counting(struct tf_pool *pool, int first, int count)
{
    double *values = TF_NEW(pool, double, count);
    for (int n = 0; n < count; n++)
        values[n] = first + n;
    return values;
}

static void add_axes(struct tf_schema *schema, struct tf_pool *pool, const struct tf_grid *grid)
{
    const char *names = grid->basin[0].name;
    for (int n = 1; n < grid->basins; n++)
        names = tf_format(pool, "%s %s", names, grid->basin[n].name);
    tf_schema_dimension(schema, "basin", grid->basins);
    tf_schema_dimension(schema, "y", grid->ny);
    tf_schema_variable(schema, (struct tf_schema_variable){"basin",
                                                           "basin",
                                                           TF_INTEGER,
                                                           false,
                                                           counting(pool, 0, grid->basins),
                                                           {"long_name", "basin", "names", names}});
    tf_schema_variable(schema,
                       (struct tf_schema_variable){"y",
                                                   "y",
                                                   TF_INTEGER,
                                                   false,
                                                   counting(pool, -grid->stored.j, grid->ny),
                                                   {"long_name", "row of the mesh, from 0"}});
    tf_schema_variable(schema, (struct tf_schema_variable){
                                   "lat",
                                   "y",
                                   TF_DOUBLE,
                                   true,
                                   row_latitudes(pool, grid),
                                   {"standard_name", "latitude", "long_name",
                                    "mean latitude of the row's cells", "units", "degrees_north"}});
}

static void add(struct tf_schema *schema, const char *name, bool by_level, const char *long_name,
                const char *units)
{
    tf_schema_variable(
        schema, (struct tf_schema_variable){
                    name, by_level ? "time basin z y" : "time basin y", TF_DOUBLE, true,
                    .attributes = {"long_name", long_name, "units", units, "coordinates", "lat"}});
}

static const char *mean_name(struct tf_pool *pool, const struct tf_zonal_quantity *quantity)
{
    return tf_format(pool, "%s_zonal_mean", quantity->name);
}

void tf_zonal_file_plan(struct tf_zonal_file *file, struct tf_pool *pool,
                        const struct tf_zonal *zonal, const struct tf_zonal_quantity *quantities,
                        const char *title, const struct tf_clock *clock)
{
    const struct tf_grid *grid = zonal->sums.tiling->grid;
    struct tf_schema *schema = tf_file_schema(pool, title, grid, clock, false);
    *file = (struct tf_zonal_file){
        zonal, quantities, schema,
        .map = TF_NEW(pool, double, (long)grid->ny *(grid->nz + grid->basins))};
    add_axes(schema, pool, grid);
    add(schema, "overturning", true,
        "overturning streamfunction, at the top of the level and the north face of the row",
        "1e6 m3 s-1");
    for (const struct tf_zonal_quantity *q = quantities; q < quantities + zonal->tracers; q++) {
        add(schema, mean_name(pool, q), true,
            tf_format(pool, "volume mean of %s along the row", q->name), q->units);
        add(schema, q->advective, false, "advective transport through the north face of the row",
            q->transport_units);
        if (q->diffusive)
            add(schema, q->diffusive, false,
                "diffusive transport through the north face of the row", q->transport_units);
    }
}

static int put_transport(const struct tf_zonal_file *file, const char *name, int tracer, int term,
                         struct tf_error *err)
{
    const struct tf_grid *grid = file->zonal->sums.tiling->grid;
    for (int basin = 0; basin < grid->basins; basin++)
        for (int j = 0; j < grid->ny; j++)
            file->map[(long)basin * grid->ny + j] =
                file->quantities[tracer].transport_scale *
                tf_zonal_sum(file->zonal, basin, tracer, term, j, TF_ALL);
    return tf_series_put(file->series, name, 0, file->map, err);
}

static int put_tracer(const struct tf_zonal_file *file, int tracer, const char *mean,
                      struct tf_error *err)
{
    const struct tf_grid *grid = file->zonal->sums.tiling->grid;
    const struct tf_zonal_quantity *q = &file->quantities[tracer];
    for (int basin = 0; basin < grid->basins; basin++) {
        tf_zonal_mean(file->zonal, basin, tracer, file->map);
        for (long n = 0; n < (long)grid->nz * grid->ny; n++)
            file->map[n] *= q->scale;
        TF_TRY(tf_series_put(file->series, mean, basin, file->map, err));
    }
    TF_TRY(put_transport(file, q->advective, tracer, ZONAL_ADVECTIVE, err));
    return q->diffusive ? put_transport(file, q->diffusive, tracer, ZONAL_DIFFUSIVE, err) : TF_OK;
}

int tf_zonal_file_write(const struct tf_zonal_file *file, double time, struct tf_error *err)
{
    for (int basin = 0; basin < file->zonal->sums.tiling->grid->basins; basin++) {
        tf_zonal_overturning(file->zonal, basin, file->map);
        TF_TRY(tf_series_put(file->series, "overturning", basin, file->map, err));
    }
    struct tf_pool pool = {0};
    int status = TF_OK;
    for (int tracer = 0; tracer < file->zonal->tracers && status == TF_OK; tracer++)
        status = put_tracer(file, tracer, mean_name(&pool, &file->quantities[tracer]), err);
    tf_pool_release(&pool);
    return status == TF_OK ? tf_series_commit(file->series, time, err) : status;
}
