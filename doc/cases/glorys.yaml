# An outfall in the currents of GLORYS, or another Copernicus Marine product. See ../downloads.md.
flow:
  files: glorys/*.nc # uo and vo
tracers:
  effluent:
    half_life: 60 days
    sources:
      - {lon: -6.3, lat: 49.0, depth: 20 m, rate: 5 kg/s}
stations:
  Fastnet: {lon: -9.6, lat: 51.0, depth: 5 m}
output: {every: 10 days, stations_every: 1 day}
