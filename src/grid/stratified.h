/* A stably stratified sea, by formula of longitude, latitude and depth: warm tropics, salty
 * subtropics and fresh poles, in a mixed layer over a thermocline. */
#ifndef TF_GRID_STRATIFIED_H
#define TF_GRID_STRATIFIED_H

#include "grid/grid.h"

enum tf_stratified { TF_STRATIFIED_TEMPERATURE, TF_STRATIFIED_SALINITY };

const char *tf_stratified_units(enum tf_stratified quantity);

/* Its value in those units, times the scale, plus the offset. */
struct tf_layers tf_stratified_layers(struct tf_pool *pool, const struct tf_grid *grid,
                                      enum tf_stratified quantity, double scale, double offset);

#endif
