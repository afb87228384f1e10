# A jet in shallow water breaks into vortices, and stirs a dye (Galewsky's test).
grid: {size: [360, 180, 1]}
dynamics: {initial: galewsky, viscosity: 1e5}
time: {duration: 6 days}
tracers:
  control: {initial: 1}
  dye:
    sources:
      - {lon: 0.5, lat: 45.5, rate: 1 kg/s}
output: {every: 1 day}
