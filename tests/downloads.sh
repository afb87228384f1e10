# Real winds and currents on longitudes and latitudes, unedited, and the examples that use them.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

# Emitted is what remains, has decayed or has left; and a uniform tracer stays so.
sound='.finished and (.tracers | (.uniform | (.min, .max) | near(1; 1e-11)) and .dye.min >= 0 and .dye.max > 0
    and all(.[].budget; .residual / ([.initial, .source] | max) | near(0; 1e-11)))'

# carries FILES PLACE DURATION CONDITION [OPTION...]
carries() {
    cat >case.yaml <<END
flow: {files: "$1"}
time: {duration: $3}
tracers:
  uniform: {initial: 1}
  age: {age: true}
  dye: {half_life: 2 days, sources: [{$2, rate: 1 kg/s}]}
END
    run out case.yaml "${@:5}"
    holds out "$sound and .tracers.age.min == 0 and $4"
}

sample() {
    data "samples/${1%%/*}"
    carries "$data/${1#*/}" "${@:2}"
}
closed='all(.tracers | .uniform, .dye; .budget.boundary / .budget.final | near(0; 1e-12))'
exported='.tracers.dye.budget.boundary < -1e-3 * .tracers.dye.budget.source'

check "ERA5 on pressure levels, over its ground" sample 'WAM2layers/*.nc' 'lon: 5, lat: 53, pressure: 700 hPa' auto \
    "$exported and .wet_cells < .cells and .tracers.dye.units == \"kg kg-1\""
check "ERA5's wind at 10 m" sample 'WAM2layers/*10.nc' 'lon: 2, lat: 53' auto '.cells == 41 * 41'
check "ERA5 aloft, with omega and the longitude first" sample pycontrails/met-era5-cocip1.nc 'lon: -25, lat: 54, height: 10.5 km' auto "$exported"
check "a climatology at 200 hPa, with rows on the poles" sample 'windspharm/*.nc' 'lon: 5, lat: 50' '90 days' "$closed"
check "Gaussian latitudes, from the bottom up" sample geocat-datafiles/uvt.nc 'lon: 5, lat: 80, pressure: 500 hPa' '10 days' "$closed"
check "a repeated column, and no time" sample geocat-datafiles/941110_UV.cdf 'lon: 180, lat: 50' '60 days' "$closed and .cells == 72 * 73"
check "GLORYS" sample roms-tools-test-data/GLORYS_coarse_test_data.nc 'lon: -12, lat: 47, depth: 20' '200 days' \
    '.tracers.dye.budget.boundary < 0 and .wet_cells == 8658 - 2995 and .tracers.dye.units == "kg m-3"'
check "ECMWF's wind at 10 m" sample plasticparcels/test_wind_2020-01-04.nc 'lon: 18.3, lat: 35' auto "$exported"

navy() {
    ferret monthly_navy_winds.cdf
    carries "$data" 'lon: 5, lat: 50' '1 year' "$closed"
}
check "the Navy's winds" navy
