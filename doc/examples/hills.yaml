# Dust and a gas blown from Dijon over the Jura towards the Alps; the relief is ETOPO's.
#
# The file comes with the package ferret-datasets, from NOAA PMEL.
grid:
  size: [120, 90, 24]
  box:
    {west: -150 km, east: 150 km, south: -110 km, north: 110 km, top: 8 km, lon: 6.5, lat: 46.9,
     stretch: 30, scale_height: 8.4 km, relief: /usr/share/ferret-vis/data/etopo5.cdf}
flow:
  profile:
    - {height: 10, u: 3, v: -0.5, kz: 1}
    - {height: 300, u: 7, v: -2, kz: 30}
    - {height: 1500, u: 10, v: -4, kz: 1}
    - {height: 6000, u: 18, v: -6, kz: 0.1}
time: {duration: 12 h}
advection: spline
diffusion: {lateral: 300}
tracers:
  gas:
    ground: {speed: 5 mm/s}
    sources:
      - {lon: 5.04, lat: 47.32, height: 100, rate: 1 kg/s, end: 6 h}
  dust:
    settling: 2 cm/s
    sources:
      - {lon: 5.04, lat: 47.32, size_x: 10 km, size_y: 10 km, rate: 1 kg/s}
stations:
  Besancon: {lon: 6.02, lat: 47.24, height: 2}
  Neuchatel: {lon: 6.93, lat: 46.99, height: 2}
  Bern: {lon: 7.45, lat: 46.95, height: 2}
output: {every: 1 h, stations_every: 10 min}
