/* What solution.nc holds. Rank 0 writes it, a mode at a time, and then commits its archive. */
#ifndef TF_MODEL_SOLUTION_FILE_H
#define TF_MODEL_SOLUTION_FILE_H

#include "elliptic/solver.h"
#include "io/archive.h"
#include "model/problem.h"

struct tf_solution_file {
    const struct tf_problem *problem;
    struct tf_archive *archive;
    long columns, *sources; /* of the file; on a mesh, the grid's column for each */
    double *map;
};

int tf_solution_file_create(struct tf_solution_file *file, struct tf_pool *pool, const char *folder,
                            const struct tf_problem *problem, const struct tf_outcome outcomes[],
                            struct tf_error *err);
int tf_solution_file_put(const struct tf_solution_file *file, int mode, const double *psi,
                         struct tf_error *err);

#endif
