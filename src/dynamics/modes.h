/* Vertical modes: the patterns of layers in which gravity waves travel each at one speed. */
#ifndef TF_DYNAMICS_MODES_H
#define TF_DYNAMICS_MODES_H

#include "base/pool.h"

/* Of a symmetric n by n matrix, which is destroyed: the eigenvalues, the largest first, and unit
 * eigenvectors as the rows of `vectors`. */
void tf_eigen(int n, double *matrix, double *values, double *vectors);

/* The speeds [m/s] of an isothermal atmosphere at rest, on n sigma levels, the fastest first. */
double *tf_isothermal_speeds(struct tf_pool *pool, int n);

#endif
