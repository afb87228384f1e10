# The benchmark of the limited area: a point source in a uniform wind, beside its exact solution.
grid:
  size: [256, 256, 32]
  box: {west: -25 km, east: 25 km, south: -25 km, north: 25 km, top: 600 m}
flow:
  wind: {u: 1, v: 1}
time: {duration: 3000 s, step: 6 s}
advection: spline
diffusion: {lateral: 100, vertical: 100}
tracers:
  plume:
    sources:
      - {x: 350, y: 350, height: 6.06, rate: 1}
    exact: true
