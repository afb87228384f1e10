# Shallow water flowing over a mountain (Williamson's test 5).
grid: {size: [360, 180, 1]}
dynamics: {initial: williamson5}
time: {duration: 15 days}
tracers:
  control: {initial: 1}
  dye:
    sources:
      - {lon: 240.5, lat: 30.5, rate: 1 kg/s}
output: {every: 1 day}
