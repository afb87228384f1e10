# Shallow water in steady rotation, whose exact solution is known (Williamson's test 2).
#
# An angle of 90 takes the flow over the poles, and a size of [360, 180, 3] makes three layers.
grid: {size: [360, 180, 1]}
dynamics: {initial: williamson2, angle: 0}
time: {duration: 5 days}
tracers:
  control: {initial: 1}
  dye:
    sources:
      - {lon: 90.5, lat: 0.5, rate: 1 kg/s}
output: {every: 1 day}
