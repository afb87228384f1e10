/* NEMO's grids: mesh_mask, domain_cfg, or mesh_hgr with mesh_zgr and mask, from 3.6 to 5.0. */
#ifndef TF_IO_MESH_H
#define TF_IO_MESH_H

#include "grid/topology.h"
#include "io/dataset.h"

/* What `given` declares overrides the files. The grid's thicknesses go on reading from them. */
int tf_mesh_read(struct tf_grid *grid, struct tf_pool *pool, const struct tf_catalog *files,
                 struct tf_topology given, struct tf_error *err);

/* Adds a basin for each mask in a file like NEMO's subbasins.nc. */
int tf_mesh_read_basins(struct tf_grid *grid, struct tf_pool *pool, const struct tf_catalog *files,
                        struct tf_error *err);

/* Sets the grid's thicknesses and nominal depths. */
int tf_mesh_read_levels(struct tf_grid *grid, struct tf_pool *pool, const struct tf_catalog *files,
                        struct tf_error *err);

#endif
