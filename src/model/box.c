#include "model/box.h"

#include "io/nest.h"

#include <math.h>

double tf_bell(double x, double centre, double width)
{
    return isnan(centre) ? 1 : exp(-0.5 * (x - centre) * (x - centre) / (width * width));
}

/* The sea's floor is no ground. */
static int read_relief(const struct tf_grid *grid, struct tf_pool *pool,
                       const struct tf_case_box *box, struct tf_error *err)
{
    struct tf_catalog files;
    TF_TRY(tf_catalog_read(&files, pool, box->relief, err));
    const struct tf_dataset *dataset = files.datasets[0];
    const char *name = box->variable;
    for (const struct tf_variable *v = dataset->variables;
         v < dataset->variables + dataset->variable_count && !box->variable; v++)
        if (v->nx && v->ny > 2 && v->nx > 2) {
            if (name)
                return tf_fail(err, TF_EINPUT,
                               "%s has several maps, such as '%s' and '%s'; name the relief in "
                               "grid.box.variable",
                               dataset->path, name, v->name);
            name = v->name;
        }
    struct tf_nest nest;
    struct tf_nest_record record;
    TF_TRY(tf_nest_open(&nest, pool, grid, &files, name ? name : "relief", "m", TF_ANY_SIGN, err));
    if (nest.variable->nz > 1 || nest.records > 1)
        return tf_fail(err, TF_EINPUT,
                       "%s: '%s' is more than one map; name the relief in grid.box.variable",
                       dataset->path, name);
    TF_TRY(tf_nest_read(&record, pool, &nest, 0, err));
    for (int j = 0, column = 0; j < grid->ny; j++)
        for (int i = 0; i < grid->nx; i++)
            grid->region->ground[column++] = fmax(tf_nest_value(&record, TF_T, i, j, 0), 0);
    return TF_OK;
}

static int add_hill(const struct tf_grid *grid, const struct tf_case_hill *hill,
                    struct tf_error *err)
{
    const struct tf_region *region = grid->region;
    if (isnan(hill->height) || !(hill->width > 0) || (isnan(hill->x) && isnan(hill->y)))
        return tf_fail(err, TF_EINPUT, "give a height, a width above 0, and x or y or both");
    for (int j = 0, column = 0; j < grid->ny; j++)
        for (int i = 0; i < grid->nx; i++)
            region->ground[column++] += hill->height *
                                        tf_bell(tf_region_x(region, i), hill->x, hill->width) *
                                        tf_bell(tf_region_y(region, j), hill->y, hill->width);
    return TF_OK;
}

static int check_extent(const struct tf_case *c, struct tf_error *err)
{
    const struct tf_case_box *box = &c->grid.box;
    if (!(box->east - box->west >= 1e-3 && box->north - box->south >= 1e-3 && box->top >= 1e-3) ||
        fmax(box->east - box->west, fmax(box->north - box->south, box->top)) > 1e9)
        return tf_case_fail(
            c, err, "grid.box",
            "give west below east, south below north, and a top above 0, each 1 mm to 1e9 m apart");
    if (!(box->stretch >= 1e-2 && box->stretch <= 1e4))
        return tf_case_fail(c, err, "grid.box.stretch", "give one from 0.01 to 10000");
    if (box->scale_height < box->top / 50)
        return tf_case_fail(c, err, "grid.box.scale_height",
                            "that leaves no air at the top; the Earth's is about 8 km");
    if (isnan(box->lon) != isnan(box->lat) || fabs(box->lat) > 89)
        return tf_case_fail(c, err, "grid.box",
                            "give both lon and lat, the second between -89 and 89");
    return TF_OK;
}

int tf_box_from_case(struct tf_grid *grid, struct tf_pool *pool, const struct tf_case *c,
                     struct tf_error *err)
{
    const struct tf_case_box *box = &c->grid.box;
    const long *size = c->grid.size;
    TF_TRY(check_extent(c, err));
    struct tf_region *region = TF_NEW(pool, struct tf_region, 1);
    *region = (struct tf_region){box->west,
                                 box->south,
                                 (box->east - box->west) / (double)size[0],
                                 (box->north - box->south) / (double)size[1],
                                 box->top,
                                 box->stretch,
                                 isnan(box->scale_height) ? INFINITY : box->scale_height,
                                 box->lon,
                                 box->lat};
    tf_region_begin(grid, pool, region, size);
    if (box->relief.count && read_relief(grid, pool, box, err) != TF_OK)
        return tf_case_blame(c, err, "grid.box.relief");
    for (int n = 0; n < box->hills.count; n++)
        if (add_hill(grid, &box->hills.items[n], err) != TF_OK)
            return tf_case_blame(c, err, "grid.box.hills.%d", n);
    return tf_region_close(grid, pool, err) == TF_OK ? TF_OK
                                                     : tf_case_blame(c, err, "grid.box.top");
}
