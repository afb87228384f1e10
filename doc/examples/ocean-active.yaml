# The benchmark of NEMO's usual physics: temperature and salinity on an all-wet grid of ORCA1's size.
grid:
  idealised: channel
  size: [360, 331, 75]
flow:
  idealised: gyres
time:
  duration: 2 days
  step: 1 h
  scheme: rk3
advection: fct2
diffusion: {lateral: 1000, direction: isoneutral}
seawater: teos10
tracers:
  temperature: {initial: {idealised: temperature}}
  salinity: {initial: {idealised: salinity}}
