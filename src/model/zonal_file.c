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

/* The whole grid's variables have plain names; a basin's end in its name. */
static const char *name_in(const struct tf_zonal_file *file, struct tf_pool *pool, int basin,
                           const char *name, const char *ending)
{
    const struct tf_grid *grid = file->zonal->sums.tiling->grid;
    return tf_format(pool, "%s%s%s%s", name, ending, basin ? "_" : "",
                     basin ? grid->basin[basin].name : "");
}

static void add(struct tf_schema *schema, const char *name, bool by_level, const char *long_name,
                const char *units)
{
    tf_schema_variable(
        schema, (struct tf_schema_variable){
                    name, by_level ? "time z y" : "time y", TF_DOUBLE, true,
                    .attributes = {"long_name", long_name, "units", units, "coordinates", "lat"}});
}

void tf_zonal_file_plan(struct tf_zonal_file *file, struct tf_pool *pool,
                        const struct tf_zonal *zonal, const struct tf_zonal_quantity *quantities,
                        const char *title, const struct tf_clock *clock)
{
    const struct tf_grid *grid = zonal->sums.tiling->grid;
    struct tf_schema *schema = tf_file_schema(pool, title, grid, clock, false);
    *file = (struct tf_zonal_file){zonal, quantities, schema,
                                   .map = TF_NEW(pool, double, (long)grid->ny * grid->nz)};
    double *rows = TF_NEW(pool, double, grid->ny);
    for (int j = 0; j < grid->ny; j++)
        rows[j] = tf_grid_stored_place(grid, (long)j * grid->nx).j;
    tf_schema_dimension(schema, "y", grid->ny);
    tf_schema_variable(
        schema, (struct tf_schema_variable){"y",
                                            "y",
                                            TF_INTEGER,
                                            false,
                                            rows,
                                            {"long_name", "row of the mesh, from 0", "axis", "Y"}});
    tf_schema_variable(schema, (struct tf_schema_variable){
                                   "lat",
                                   "y",
                                   TF_DOUBLE,
                                   true,
                                   row_latitudes(pool, grid),
                                   {"standard_name", "latitude", "long_name",
                                    "mean latitude of the row's cells", "units", "degrees_north"}});
    for (int basin = 0; basin < grid->basins; basin++) {
        add(schema, name_in(file, pool, basin, "overturning", ""), true,
            "streamfunction at the top of the level, on the north face of the row",
            tf_format(pool, "1e6 %s s-1", tf_grid_measure(grid)));
        for (const struct tf_zonal_quantity *q = quantities; q < quantities + zonal->tracers; q++) {
            add(schema, name_in(file, pool, basin, q->name, "_zonal_mean"), true,
                "volume mean along the row", q->units);
            add(schema, name_in(file, pool, basin, q->advective, ""), false,
                "advective transport through the north face of the row", q->transport_units);
            if (q->diffusive)
                add(schema, name_in(file, pool, basin, q->diffusive, ""), false,
                    "diffusive transport through the north face of the row", q->transport_units);
        }
    }
}

static int put_transport(const struct tf_zonal_file *file, const char *name, int basin, int tracer,
                         int term, struct tf_error *err)
{
    for (int j = 0; j < file->zonal->sums.tiling->grid->ny; j++)
        file->map[j] = file->quantities[tracer].transport_scale *
                       tf_zonal_sum(file->zonal, basin, tracer, term, j, TF_ALL);
    return tf_series_put(file->series, name, 0, file->map, err);
}

static int put_basin(const struct tf_zonal_file *file, struct tf_pool *pool, int basin,
                     struct tf_error *err)
{
    const struct tf_grid *grid = file->zonal->sums.tiling->grid;
    tf_zonal_overturning(file->zonal, basin, file->map);
    TF_TRY(tf_series_put(file->series, name_in(file, pool, basin, "overturning", ""), 0, file->map,
                         err));
    for (int tracer = 0; tracer < file->zonal->tracers; tracer++) {
        const struct tf_zonal_quantity *q = &file->quantities[tracer];
        tf_zonal_mean(file->zonal, basin, tracer, file->map);
        for (long n = 0; n < (long)grid->nz * grid->ny; n++)
            file->map[n] *= q->scale;
        TF_TRY(tf_series_put(file->series, name_in(file, pool, basin, q->name, "_zonal_mean"), 0,
                             file->map, err));
        TF_TRY(put_transport(file, name_in(file, pool, basin, q->advective, ""), basin, tracer,
                             ZONAL_ADVECTIVE, err));
        if (q->diffusive)
            TF_TRY(put_transport(file, name_in(file, pool, basin, q->diffusive, ""), basin, tracer,
                                 ZONAL_DIFFUSIVE, err));
    }
    return TF_OK;
}

int tf_zonal_file_write(const struct tf_zonal_file *file, double time, struct tf_error *err)
{
    struct tf_pool pool = {0};
    int status = TF_OK;
    for (int basin = 0; basin < file->zonal->sums.tiling->grid->basins && status == TF_OK; basin++)
        status = put_basin(file, &pool, basin, err);
    tf_pool_release(&pool);
    return status == TF_OK ? tf_series_commit(file->series, time, err) : status;
}
