# A release of iodine-131 in ERA5's winds. See ../downloads.md.
flow:
  files: era5/*.nc # u and v on pressure levels, and the surface pressure
tracers:
  iodine:
    half_life: 8.02 days
    sources:
      - {lon: 2.1, lat: 51.0, height: 100 m, rate: 1 GBq/s, end: 6 h}
stations:
  Brussels: {lon: 4.35, lat: 50.85}
  Amsterdam: {lon: 4.9, lat: 52.37}
output: {every: 3 h}
