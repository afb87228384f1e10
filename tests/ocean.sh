# The ocean's physics in whole runs: the same bits everywhere, on real flows, and its refusals.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

# A fold, land, partial cells, open sea, an odd number of tracers, and checksums after each kernel.
cat >active.yaml <<END
grid: {idealised: globe, size: [38, 30, 8]}
flow: {idealised: polar}
time: {duration: 3 days, step: 12 h}
tracers:
  temperature: {initial: {idealised: temperature}}
  salinity: {initial: {idealised: salinity}, restore: {target: 35, time_scale: 1 year, where: deep}}
  dye: {half_life: 9 days, sources: [{lon: 170, lat: 86, rate: 1}]}
surface: {heat: -900, light: 100, freshwater: 1e-4}
output: {precision: double, every: 2 days, checksums: true}
END
variants=(
    "fct2|{lateral: 2000, direction: isoneutral}|eddies={diffusivity: 1000, mixed_layer: local}"
    "fct4|{lateral: 2000, direction: triads, switched: true, partial_cells: interpolate}|eddies=1000"
    "cen2|{lateral: 2000, width: 500 km, direction: isoneutral, stabilise: true}|convection=adjust"
    "cen4|{bilaplacian: 1e14, partial_cells: interpolate}|grid.fold=f"
    "ubs|{lateral: 2000}|bottom_layer={diffusivity: 1000, advection: density}"
    "quickest|{lateral: 2000, direction: triads, along_floor: true}|bottom_layer={advection: flow}"
    "muscl|{lateral: 2000, direction: isoneutral, partial_cells: interpolate}|eddies=1000"
)
diagnostics=(--set output.trends=true --set output.transports=true --set output.seawater=true)

# variant NUMBER: sets $case.
variant() {
    IFS='|' read -r scheme diffusion more <<<"${variants[$1]}"
    case=(active.yaml --set "advection=$scheme" --set "diffusion=$diffusion" --set "$more")
}

agrees() {
    run other "${case[@]}" "${@:2}"
    diff "$1/checksums.csv" other/checksums.csv
    same_results "$1" other
}

references() {
    run "plain$n" "${case[@]}" --cpus 1 --tile off
    run "full$n" "${case[@]}" --cpus 1 --tile off "${diagnostics[@]}"
    holds "plain$n" '[.tracers[].budget | .residual / .final | fabs] | max < 1e-14'
    holds "plain$n" '.kernels.feed.tasks == 36 and .kernels.feed.seconds > 0'
    diff <(jq .tracers "plain$n/summary.json") <(jq .tracers "full$n/summary.json")
    grep -qE '^6,transport,tracers,2,[0-9a-f]{16}$' "plain$n/checksums.csv"
}

tilings() {
    agrees "plain$n" --tile 15x11 --simd "$(tileflow info | sed -n 's/^simd.* //p')"
    agrees "plain$n" --tile 23x29 --simd baseline
    ranks=3 agrees "full$n" --tile 7x4 "${diagnostics[@]}"
}

device() {
    needs_device "$1"
    agrees "plain$n" --gpus 1 --gpu-api "$1"
    agrees "full$n" --gpus 1 --gpu-api "$1" --tile 20x16 "${diagnostics[@]}"
}

for n in "${!variants[@]}"; do
    variant "$n"
    check "$scheme: budgets close, and diagnostics change nothing" references
    check "$scheme: tiles, SIMD levels and ranks" tilings
    for api in opencl cuda; do check "$scheme: $api" device $api; done
done

continues() {
    variant 0
    run split "${case[@]}" "${diagnostics[@]}" --steps "$1" --tile 9x9
    ranks=2 run split "${case[@]}" "${diagnostics[@]}" --restart split/restart.nc
    diff full0/checksums.csv split/checksums.csv
    same_results full0 split
}
check "trends and maps go on across a restart" continues 3
check "and across one on a record" continues 4

sound='.tracers | (.one | (.min | near(1; 1e-12)) and (.max | near(1; 1e-12))) and
    ([.[].budget | .residual / (.final + .source) | fabs] | max < 1e-12)'

# stored FILES PLACE KEY...
stored() {
    data samples
    echo "{flow: {files: '$data/$1'}, tracers: {one: {initial: 1}, dye: {sources: [{$2, rate: 1}]}}}" >stored.yaml
    run out stored.yaml --steps 12 "${@:3}"
    holds out "$sound"
    ranks=2 run other stored.yaml --steps 12 --tile 5x4 "${@:3}"
    same_results out other
}
check "GLORYS: open sides, and eddies from its own water" stored roms-tools-test-data/GLORYS_coarse_test_data.nc \
    'lon: -12, lat: 47, depth: 20' --set advection=fct4 --set 'diffusion={lateral: 500, direction: isoneutral}' --set eddies=500
check "ERA5 over its moving ground" stored 'WAM2layers/*.nc' 'lon: 5, lat: 53, pressure: 700 hPa' --set advection=fct2

nemo() {
    data samples/xnemogcm/nemo-5.0
    stored 'xnemogcm/nemo-5.0/*_grid_?.nc' 'i: 5, j: 5' --set "grid.mesh=$data/mesh_mask.nc" --set advection=ubs \
        --set 'diffusion={lateral: 1000, direction: triads}' --set convection=adjust "${diagnostics[@]}"
}
check "NEMO's GYRE, offline" nemo

box() {
    run out hills --steps 20 --set 'grid.size=[24,16,10]' --set advection="$1" --set 'tracers.one={initial: 1}'
    holds out "$sound"
}
check "fct2 over hills" box fct2

levitus() {
    ferret levitus_climatology.cdf
    run out levitus --set 'grid.size=[90,74,20]' --set time.duration='10 days'
    holds out '.tracers | .temperature.min > -3 and .temperature.max < 31 and .salinity.max < 42 and
        ([.[].budget | .residual / .final | fabs] | max < 1e-13)'
}
check "the example levitus" levitus

refused() { exits 2 "$1" tileflow check "${@:2}"; }
check "a forward step of cen2" refused "time.scheme: a forward step" active.yaml --set advection=cen2 --set time.scheme=euler
check "the spline's ab2 with physics" refused "do not go with ab2" active.yaml --set advection=spline
check "slopes without water" refused "temperature and salinity" gyre --set diffusion.direction=triads
check "one of the two" refused "only one of" gyre --set convection=adjust --set tracers.salinity.initial=35
check "a temperature in kelvin" refused "needs 'degC'" active.yaml --set tracers.temperature.units=K
check "heat without a temperature" refused "surface.heat: no tracer" gyre --set surface.heat=5
check "restoring without a rate" refused "either a time_scale" gyre --set tracers.dye.restore.target=1
check "an option of another operator" refused "direction: triads" gyre --set diffusion.switched=true
check "eddies in the air" refused "for the sea" hills --set output.trends=true --set time.scheme=euler
check "an unstable bilaplacian" refused "unstable" active.yaml --set diffusion.bilaplacian=1e21
