/* nemo_reference DIR: each operator, through a whole run of one step, against what NEMO 5.0 made of
 * the same input. Prints max |difference| / max |reference| over the sea, and fails on any miss. */
#include "support.h"

#include <netcdf.h>
#include <stdio.h>

static const char *folder;
static double dt;
static long cells;
static int misses;

static double *reference(const char *file, const char *name)
{
    return get_variable(text("%s/%s.nc", folder, file), name, &cells);
}

static void put_field(const char *name, const double *values, const char *units)
{
    long nz, columns;
    int file, x;
    size_t nx = 1;
    get_variable(text("%s/mesh_mask.nc", folder), "e3t_1d", &nz);
    get_variable(text("%s/mesh_mask.nc", folder), "e1t", &columns);
    if (nc_open(text("%s/mesh_mask.nc", folder), NC_NOWRITE, &file) ||
        nc_inq_dimid(file, "x", &x) || nc_inq_dimlen(file, x, &nx) || nc_close(file))
        abort();
    put_variable("input.nc", name, text("z=%ld y=%ld x=%zu", nz, columns / (long)nx, nx), values,
                 text("units=%s", units));
}

static const double *step(const char *mesh, const double *before, double length, const char *keys)
{
    put_field("q", before, "K");
    run_case("grid: {mesh: '%s/%s.nc'}\ntime: {step: %.17g, duration: %.17g}\noutput: {precision: "
             "double}\n"
             "tracers: {q: {initial: {file: input.nc}}}\n%s",
             folder, mesh, length, length, keys);
    return get_variable("out/tracers.nc", "q", NULL);
}

static void judge(const char *name, double error, double tolerance)
{
    printf("%-16s %.1e  %s %.0e\n", name, error, error <= tolerance ? "within" : "MISSES",
           tolerance);
    misses += !(error <= tolerance);
}

/* With `before`, the reference is a tendency. */
static void compare(const char *file, const char *name, const double *after, const double *before,
                    double length, double tolerance)
{
    const double *expected = reference(file, name), *mask = reference("mesh_mask", "tmask");
    double difference = 0, size = 0;
    for (long n = 0; n < cells; n++)
        if (mask[n] > 0) {
            const double miss =
                fabs((before ? (after[n] - before[n]) / length : after[n]) - expected[n]);
            difference = miss > difference || isnan(miss) ? miss : difference;
            size = fmax(size, fabs(expected[n]));
        }
    judge(name, difference / size, tolerance);
}

static void check_advection(char tracer)
{
    const double *before = reference("state", text("%c_before", tracer));
    const char *keys = text(
        "flow: {correction: none, files: '%s/state.nc', variables: {u: U, v: V, w: W}}", folder);
    const double tolerance = tracer == 'S' ? 2e-11 : 1e-12;
    compare("advection", text("muscl_%c", tracer), step("mesh_mask", before, dt, keys), before, dt,
            tolerance);
    compare("advection", text("muscl_dt5_%c", tracer), step("domain_cfg", before, 5 * dt, keys),
            before, 5 * dt, tolerance);
}

/* The tendency does not depend on the step, and a long one keeps it clear of the tracer's rounding.
 */
static void check_lateral_diffusion(char tracer)
{
    const double *before = reference("state", text("%c_before", tracer));
    const char *keys =
        text("flow: {correction: none, files: [input.nc, '%s/lateral_diffusion.nc']}", folder);
    compare("lateral_diffusion", text("lap_%c", tracer), step("mesh_mask", before, 16 * dt, keys),
            before, 16 * dt, 1e-12);
}

static void check_vertical_diffusion(char tracer)
{
    double *start = reference("state", text("%c_before", tracer));
    const double *rhs = reference("vertical_diffusion", text("rhs_%c", tracer)),
                 *isoneutral = reference("lateral_diffusion", "iso_K33");
    double *diffusivity = reference("vertical_diffusion", tracer == 'T' ? "avt" : "avs");
    for (long n = 0; n < cells; n++)
        start[n] += dt * rhs[n];
    for (int pass = 0; pass < 2; pass++) {
        for (long n = 0; n < cells; n++)
            diffusivity[n] += pass * isoneutral[n];
        put_field("k", diffusivity, "m2/s");
        compare("vertical_diffusion", text("%c_after%s", tracer, pass ? "" : "_plain"),
                step("mesh_mask", start, dt,
                     "flow: {correction: none, files: input.nc, variables: {kz: k}}"),
                NULL, dt, 1e-12);
    }
}

static void check_overturning(void)
{
    step("mesh_mask", reference("state", "T_mid"), dt,
         text("flow: {correction: none, files: '%s/state.nc'}", folder));
    const double *psi = get_variable("out/zonal.nc", "overturning", NULL),
                 *expected = reference("ptr", "overturning");
    double difference = 0, size = 0;
    for (long n = 0; n < cells; n++) {
        difference = fmax(difference, fabs(psi[n] - expected[n]));
        size = fmax(size, fabs(expected[n]));
    }
    judge("overturning", difference / size, 1e-12);
}

int main(int argc, char **argv)
{
    char *path = argc == 2 ? realpath(argv[1], NULL) : NULL;
    int file;
    if (!path || nc_open(text("%s/state.nc", path), NC_NOWRITE, &file) ||
        nc_get_att_double(file, NC_GLOBAL, "dt_seconds", &dt) || nc_close(file)) {
        fputs("usage: nemo_reference DIR, where DIR holds state.nc and the other reference files\n",
              stderr);
        free(path);
        return 2;
    }
    tf_pool_defer(&pool, free, path);
    folder = path;
    setenv("CMOCKA_TEST_ABORT", "1",
           1); /* makes a failed assertion speak, outside cmocka's runner */
    enter_scratch_folder();
    reference("mesh_mask", "tmask");
    put_field("u", doubles(cells), "m/s");
    put_field("v", doubles(cells), "m/s");
    for (const char *tracer = "TSC"; *tracer; tracer++)
        check_advection(*tracer);
    for (const char *tracer = "TS"; *tracer; tracer++) {
        check_lateral_diffusion(*tracer);
        check_vertical_diffusion(*tracer);
    }
    check_overturning();
    return misses > 0;
}
