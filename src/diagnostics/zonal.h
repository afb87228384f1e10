/* Zonal integrals by basin: sums along the grid's rows, which need not follow parallels. */
#ifndef TF_DIAGNOSTICS_ZONAL_H
#define TF_DIAGNOSTICS_ZONAL_H

#include "flow/flow.h"
#include "runtime/sums.h"

#define TF_WATER (-1) /* in place of a tracer's number */

struct tf_zonal {
    const struct tf_geometry *geometry;
    int tracers;
    struct tf_sums sums; /* reduce these before asking for values */
};

void tf_zonal_new(struct tf_zonal *zonal, struct tf_pool *pool, const struct tf_geometry *geometry,
                  int tracers);

/* What other kernels have found of a step; see codelets/zonal.h. Either may be NULL. */
struct tf_zonal_found {
    const struct tf_field *passed, *total;
};

/* The fluxes are those that the advection scheme would make in a step of dt. */
void tf_zonal_submit(const struct tf_zonal *zonal, const struct tf_flow_state *flow,
                     const struct tf_field *q, struct tf_method method, double dt,
                     struct tf_zonal_found found);

/* A ZONAL_ term over row j and level k, either of which may be TF_ALL. */
double tf_zonal_sum(const struct tf_zonal *zonal, int basin, int tracer, int term, int j, int k);

/* Parts of a tracer's transport through a row. The first three are the ZONAL_ terms. The others are
 * what the flow without its eddies would carry at the mean of each level's open faces, and at the
 * mean of them all. */
enum tf_part_of_transport { TF_OVERTURNING_PART = PASSED_KINDS, TF_BAROTROPIC_PART, TF_PARTS };
extern const char *const tf_part_names[TF_PARTS];
double tf_zonal_transport(const struct tf_zonal *zonal, int basin, int tracer, int part, int j);

/* How much of a tracer, or of water, the whole sea holds. */
double tf_zonal_amount(const struct tf_zonal *zonal, int tracer);

/* Maps of levels by rows. The streamfunction [Sv] at the top of each level is minus the northward
 * transport below it, of the flow or of the eddies by the ZONAL_ term; a mean is NaN where there is
 * no water. */
void tf_zonal_overturning(const struct tf_zonal *zonal, int basin, int term, double *map);
void tf_zonal_mean(const struct tf_zonal *zonal, int basin, int tracer, double *map);

#endif
