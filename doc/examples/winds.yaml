# A release carried round the globe by two years of observed surface winds, the US Navy's.
#
# The file comes with the package ferret-datasets, from NOAA PMEL.
flow:
  files: /usr/share/ferret-vis/data/monthly_navy_winds.cdf
time: {start: 1982-04-01, duration: 2 years}
diffusion: {lateral: 1e5} # stands for the weather, which monthly means leave out
tracers:
  smoke:
    half_life: 90 days
    sources:
      - {lon: -72, lat: -46, rate: 100 kg/s, end: 10 days}
stations:
  Hobart: {lon: 147.3, lat: -42.9}
  Reykjavik: {lon: -21.9, lat: 64.1}
output: {every: 10 days, stations_every: 1 day}
