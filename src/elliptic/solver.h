/* Solves A psi + mu area psi = b for many modes, each with a shift mu of its own.
 *
 * Modes come in blocks, which share their tasks and messages but no number: a mode's bits do not
 * depend on its block. Blocks are independent, and several are under way at once. */
#ifndef TF_ELLIPTIC_SOLVER_H
#define TF_ELLIPTIC_SOLVER_H

#include "elliptic/operator.h"
#include "runtime/field.h"

/* A block. Its fields have a level for each mode, and tiles of whole rows: the same ones in every
 * block, or else one tile, on any rank. Where mu is 0, b must add up to 0 in each closed basin. */
struct tf_modes {
    struct tf_field rhs, solution;
    int count;
    const double *shifts;
};

struct tf_solver_options {
    double tolerance; /* of |b - A psi| / |b| */
    int most_iterations;
    int overlap;   /* blocks under way at once on a rank, or 0 to suit its workers */
    bool for_host; /* whether to bring each solution to the host as soon as it is there */
};
#define TF_SOLVER_DEFAULTS ((struct tf_solver_options){1e-8, 300})

/* What became of a mode, and how many grids it used. Doubles, as which they travel between ranks.
 */
struct tf_outcome {
    double iterations, residual, grids;
};

struct tf_solver;

/* Collective. */
int tf_solver_new(struct tf_solver **result, struct tf_pool *pool, const struct tf_operator *a,
                  const struct tf_modes blocks[], int count, struct tf_solver_options options,
                  struct tf_error *err);

/* Collective. Starts from 0, with every shift multiplied by `scale`, which is 1 or more. Returns
 * when every rank has each mode's outcome; tasks may still be storing the solutions. */
int tf_solver_solve(const struct tf_solver *solver, double scale, struct tf_outcome outcomes[],
                    struct tf_error *err);

#endif
