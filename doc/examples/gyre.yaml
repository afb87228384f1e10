# Water age and a dye in a basin with two gyres, an overturning and uneven depth.
grid:
  idealised: basin
  size: [64, 48, 20]
flow:
  idealised: gyres
time:
  duration: 10 years
diffusion: {lateral: 1000}
tracers:
  age: {age: true}
  dye:
    half_life: 20 years
    sources:
      - {lon: -50, lat: 28, depth: 50, rate: 1 kg/s, start: 0 days, end: 1 year}
output: {every: 1 year}
