grid: {mesh: sea.nc}
flow: {files: sea.nc}
time:
  duration: 10 days
diffusion:
  lateral: 1e3
tracers:
  dye:
    sources:
      - {lon: 1, lat: 1, depth: 5, rate: 1 kg/s}
