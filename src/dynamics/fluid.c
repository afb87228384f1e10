#include "dynamics/fluid.h"

#include "base/numbers.h"
#include "io/calendar.h"

#include <math.h>

#define RADIUS TF_SPHERE_RADIUS
#define SPARE_LAYER 4000.0 /* the thickness that a state of one layer gives to any more [m] */

/* Of one layer of fluid. The height is that of its surface. */
struct point {
    double u, v, height;
};

/* The sine of the latitude about a tilted axis. */
static double tilted_sine(double lon, double lat, double angle)
{
    return sin(lat) * cos(angle) - cos(lon) * cos(lat) * sin(angle);
}

static struct point solid_body(double lon, double lat, double angle, double speed, double height)
{
    const double sine = tilted_sine(lon, lat, angle);
    return (struct point){speed * (cos(lat) * cos(angle) + cos(lon) * sin(lat) * sin(angle)),
                          -speed * sin(lon) * sin(angle),
                          height - (RADIUS * TF_ROTATION + 0.5 * speed) * speed * sine * sine /
                                       TF_GRAVITY};
}

static double mountain(double lon, double lat)
{
    return 2000 * fmax(0, 1 - hypot(lon - 1.5 * TF_PI, lat - TF_PI / 6) / (TF_PI / 9));
}

/* Rossby and Haurwitz's wave, of number 4. */
static struct point wave(double lon, double lat)
{
    const double rate = 7.848e-6, c = cos(lat), s = sin(lat), c2 = c * c, c4 = c2 * c2;
    const double mean = rate * (2 * TF_ROTATION + rate) * c2 / 2 +
                        rate * rate * c4 * c2 * (5 * c4 + 26 * c2 - 32) / 4;
    const double first = rate * (TF_ROTATION + rate) * c4 * (26 - 25 * c2) / 15;
    const double second = rate * rate * c4 * c4 * (5 * c2 - 6) / 4;
    return (struct point){RADIUS * rate * (c + c2 * c * (4 * s * s - c2) * cos(4 * lon)),
                          -4 * RADIUS * rate * c2 * c * s * sin(4 * lon),
                          8000 + RADIUS * RADIUS *
                                     (mean + first * cos(4 * lon) + second * cos(8 * lon)) /
                                     TF_GRAVITY};
}

#define JET_SOUTH (TF_PI / 7)
#define JET_NORTH (TF_PI / 2 - JET_SOUTH)

static double jet_speed(double lat)
{
    const double width = JET_NORTH - JET_SOUTH;
    return lat > JET_SOUTH && lat < JET_NORTH
               ? 80 * exp(1 / ((lat - JET_SOUTH) * (lat - JET_NORTH)) + 4 / (width * width))
               : 0;
}

/* In balance with the jet, by Simpson's rule. */
static double jet_height(double lat)
{
    const int steps = 2000;
    const double step = (fmin(fmax(lat, JET_SOUTH), JET_NORTH) - JET_SOUTH) / steps;
    double sum = 0;
    for (int n = 0; n <= steps; n++) {
        const double at = JET_SOUTH + n * step, u = jet_speed(at);
        sum += (n % steps == 0 ? 1 : 2 + n % 2 * 2) * u *
               (2 * RADIUS * TF_ROTATION * sin(at) + u * tan(at));
    }
    return 10158.18617 - sum * step / 3 / TF_GRAVITY;
}

static double bump(double lon, double lat)
{
    const double east = 3 * remainder(lon, 2 * TF_PI), north = 15 * (TF_PI / 4 - lat);
    return 120 * cos(lat) * exp(-east * east - north * north);
}

struct making {
    struct tf_fluid *fluid;
    struct tf_fluid_options options;
    double jet_height; /* of the row at hand */
};

/* Layer k as if it were alone. The steady layers slow down from 20 m/s at the top to 10 m/s. */
static struct point alone(const struct making *m, int k, double lon, double lat)
{
    const int layers = m->fluid->grid->nz;
    const double angle = m->options.angle * TF_DEGREE;
    switch (m->options.state) {
    case TF_WILLIAMSON2:
        return layers > 1 ? solid_body(lon, lat, angle, 20 - 10.0 * k / (layers - 1), SPARE_LAYER)
                          : solid_body(lon, lat, angle, 2 * TF_PI * RADIUS / (12 * TF_DAY),
                                       2.94e4 / TF_GRAVITY);
    case TF_WILLIAMSON5:
        return solid_body(lon, lat, angle, 20, 5960);
    case TF_WILLIAMSON6:
        return wave(lon, lat);
    default:
        return (struct point){jet_speed(lat), 0, m->jet_height + bump(lon, lat)};
    }
}

/* The interfaces slope so that each layer feels the pressure gradient that it would alone. */
static void make_column(const struct making *m, int i, int j)
{
    const struct tf_fluid *f = m->fluid;
    const long column = (long)j * f->grid->nx + i, columns = tf_grid_columns(f->grid);
    const double lon = f->sphere.lon.centres[i] * TF_DEGREE,
                 east = f->sphere.lon.edges[i + 1] * TF_DEGREE;
    const double lat = f->sphere.lat.centres[j] * TF_DEGREE,
                 north = f->sphere.lat.edges[j + 1] * TF_DEGREE;
    f->ground[column] = m->options.state == TF_WILLIAMSON5 ? mountain(lon, lat) : 0;
    f->coriolis[column] = 2 * TF_ROTATION * tilted_sine(east, north, m->options.angle * TF_DEGREE);
    double density_above = 0, load_above = 0;
    for (long k = 0, n = column; k < f->grid->nz; k++, n += columns) {
        const double load =
            f->densities[k] * (alone(m, (int)k, lon, lat).height - f->ground[column]);
        f->initial.h[n] = (load - load_above) / (f->densities[k] - density_above);
        if (k > 0)
            f->initial.h[n - columns] += SPARE_LAYER - f->initial.h[n];
        f->initial.u[n] = alone(m, (int)k, east, lat).u;
        f->initial.v[n] = j + 1 < f->grid->ny ? alone(m, (int)k, lon, north).v : 0;
        density_above = f->densities[k];
        load_above = load;
    }
}

/* A layer's nominal thickness is its mean. */
static int make_levels(const struct tf_fluid *f, struct tf_grid *grid, struct tf_pool *pool,
                       struct tf_error *err)
{
    const long columns = tf_grid_columns(grid);

    for (int k = 0; k < grid->nz; k++) {
        double volume = 0;
        for (long column = 0; column < columns; column++) {
            if (!(f->initial.h[k * columns + column] > 0))
                return tf_fail(err, TF_EINPUT,
                               "the layers are so alike that number %d would start dry; give "
                               "fewer, or a smaller dynamics.lightest",
                               k);
            volume += grid->e1[TF_T][column] * grid->e2[TF_T][column] *
                      f->initial.h[k * columns + column];
            grid->levels[TF_T][column] = grid->nz;
        }
        grid->depth_edges[k + 1] = grid->depth_edges[k] + volume / (4 * TF_PI * RADIUS * RADIUS);
        grid->depth[k] = 0.5 * (grid->depth_edges[k] + grid->depth_edges[k + 1]);
    }
    grid->moving = grid->circled = true;
    grid->e3t = grid->e3u = grid->e3v = tf_layers_of_maps(pool, grid, f->initial.h);
    grid->e3w = tf_grid_spacing(grid, pool);
    return tf_grid_close(grid, err);
}

int tf_fluid_make(struct tf_fluid *f, struct tf_grid *grid, struct tf_pool *pool,
                  const long size[3], struct tf_fluid_options options, struct tf_error *err)
{
    if (size[0] < 8 || size[1] < 4 || size[2] > TF_MAX_LAYERS)
        return tf_fail(err, TF_EINPUT,
                       "the dynamics need 8 x 4 columns or more, and take %d layers at most",
                       TF_MAX_LAYERS);
    const long columns = size[0] * size[1], cells = columns * size[2];
    *f = (struct tf_fluid){
        tf_lonlat_sphere(pool, (int)size[0], (int)size[1]),
        grid,
        TF_NEW(pool, double, size[2]),
        TF_NEW(pool, double, columns),
        TF_NEW(pool, double, columns),
        {TF_NEW(pool, double, cells), TF_NEW(pool, double, cells), TF_NEW(pool, double, cells)},
        options.state == TF_WILLIAMSON2};
    tf_grid_lonlat(grid, pool, &f->sphere, (int)size[2], RADIUS);
    for (int k = 0; k < grid->nz; k++)
        f->densities[k] = 1 - (1 - options.lightest) * (grid->nz - 1 - k) / tf_max(grid->nz - 1, 1);
    for (int j = 0; j < grid->ny; j++) {
        const struct making m = {
            f, options,
            options.state == TF_GALEWSKY ? jet_height(f->sphere.lat.centres[j] * TF_DEGREE) : 0};
        for (int i = 0; i < grid->nx; i++)
            make_column(&m, i, j);
    }
    return make_levels(f, grid, pool, err);
}
