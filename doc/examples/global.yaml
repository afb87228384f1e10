# A dye carried across the North Pole, through the fold of a tripolar grid.
#
# It runs on NEMO's own global meshes too. Replace the two keys of the grid by, for example,
#   mesh: mesh_mask_ORCA2.nc
grid:
  idealised: globe
  size: [120, 100, 20]
flow:
  idealised: polar
time:
  duration: 4 years
diffusion: {lateral: 500}
tracers:
  control: {initial: 1}
  dye:
    sources:
      - {lon: 170, lat: 76, depth: 20, rate: 1 kg/s, end: 30 days}
output: {every: 6 months, means: true}
restart: {every: 2 years}
