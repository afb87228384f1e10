# The benchmark: two tracers in stored 3-D flow and mixing, on an all-wet grid of ORCA1's size.
grid:
  idealised: channel
  size: [360, 331, 75]
flow:
  idealised: gyres
time:
  duration: 10 days
  step: 1 h
advection: muscl
diffusion: {lateral: 1000}
tracers:
  age: {age: true}
  dye:
    initial: 1e-9
    sources:
      - {lon: 40, lat: -20, depth: 50, rate: 1000 kg/s}
