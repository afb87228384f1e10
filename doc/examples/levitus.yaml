# Eddies at work on the observed ocean: Levitus's temperature and salinity over ETOPO's floor.
#
# It needs the package ferret-datasets. The sea has no currents, so zonal.nc shows what eddies alone
# overturn and carry, most of all in the Southern Ocean.
grid:
  idealised: globe
  size: [180, 148, 30]
  relief: /usr/share/ferret-vis/data/etopo60.cdf
flow:
  idealised: rest
time:
  duration: 10 days
advection: fct2
diffusion: {lateral: 1000, width: 200 km, direction: isoneutral}
eddies: {diffusivity: 1000, width: 200 km, mixed_layer: fixed}
bottom_layer: {diffusivity: 1000}
convection: adjust
tracers:
  temperature:
    initial: {file: /usr/share/ferret-vis/data/levitus_climatology.cdf, variable: TEMP}
    restore: {time_scale: 30 days, where: surface}
  salinity:
    initial: {file: /usr/share/ferret-vis/data/levitus_climatology.cdf, variable: SALT}
    restore: {time_scale: 30 days, where: surface}
  age: {age: true}
output: {every: 5 days, transports: true, seawater: true}
