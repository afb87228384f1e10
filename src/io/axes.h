/* What a file's dimensions stand for. For io's own files. */
#ifndef TF_IO_AXES_H
#define TF_IO_AXES_H

#include "io/dataset.h"

/* Fills in the variable's dimensions and sizes, as this file holds it. False if it is no field of
 * numbers. */
bool tf_axes_read(struct tf_variable *variable, int file, int id, struct tf_pool *pool);

#endif
