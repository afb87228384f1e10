# A Rossby-Haurwitz wave in shallow water (Williamson's test 6).
grid: {size: [360, 180, 1]}
dynamics: {initial: williamson6}
time: {duration: 14 days}
tracers:
  control: {initial: 1}
  dye:
    sources:
      - {lon: 0.5, lat: 45.5, rate: 1 kg/s}
output: {every: 1 day}
