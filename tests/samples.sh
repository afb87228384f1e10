# Real NEMO files, unedited. The answers were worked out from the files with numpy.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

# carries MESH FLOW PLACE [OPTION...]
carries() {
    cat >case.yaml <<END
grid: {mesh: "$1"}
flow: {files: "$2"}
time: {duration: 10 years}
tracers:
  age: {age: true}
  uniform: {initial: 1}
  dye: {half_life: 8 years, sources: [{$3, depth: 10, rate: 1 kg/s, end: 30 days}]}
END
    shift 3
    run out case.yaml "$@"
    holds out '.finished and (.tracers | (.uniform | (.min, .max) | near(1; 1e-12)) and .dye.min >= 0 and .dye.max > 0
        and .age.min == 0 and .age.max <= 10 and all(.[].budget; .residual / ([.initial, .source] | max) | near(0; 1e-12)))'
}

closed='.correction_relative > 0 and all(.tracers | .uniform, .dye; .budget.boundary / .budget.final | near(0; 1e-12))'

# diagnoses MESH WET VOLUME MEAN PSI-MAX PSI-MIN HEAT FILE...
diagnoses() {
    tileflow diagnose --mesh "$1" "${@:8}" --out out --overwrite
    holds out ".wet_cells == $2 and (.volume / $3 | near(1; 1e-7)) and (.temperature_mean | near($4; 1e-6))
        and (.overturning_max_sv | near($5; 1e-6)) and (.overturning_min_sv | near($6; 1e-6)) and (.heat_transport_max_tw | near($7; 1e-5))"
}

xbasin() {
    data samples/xbasin
    carries "$data/xnemogcm.domcfg_fr.nc" "$data/xnemogcm.nemo.nc" 'lon: 10, lat: 40'
    holds out "$closed"
    diagnoses "$data/xnemogcm.domcfg_fr.nc" 23940 8.0945285e16 2.746690 7.661923 -2.650716 135.81193 "$data/xnemogcm.nemo.nc"
    holds out '[.overturning_max_k, .overturning_max_j, .heat_transport_max_j] == [5, 3, 5]'
}
check "xbasin" xbasin

gyre() {
    data "samples/xnemogcm/nemo-$1"
    shift
    carries "$data/mesh_mask.nc" "$data/*_grid_?.nc" 'i: 5, j: 5'
    holds out "$closed"
    jq .tracers out/summary.json >expected
    for mesh in "$data"/domain_cfg_out.nc "$data"/split; do
        [ -e "$mesh" ] || continue
        carries "${mesh/%split/split/*.nc}" "$data/*_grid_?.nc" 'i: 5, j: 5'
        jq .tracers out/summary.json | diff - expected
    done
    diagnoses "$data/mesh_mask.nc" "$@" "$data"/*_grid_?.nc
}
check "GYRE of NEMO 3.6" gyre 3.6 1000 1.6882208e14 20.851713 0.665561 -0.540106 18.59416
check "GYRE of NEMO 4.0" gyre 4.0 1800 2.0846220e14 19.448616 0.049513 -0.032080 92.94699
check "GYRE of NEMO 5.0" gyre 5.0 1800 2.0846220e14 19.448752 0.047668 -0.030937 92.78722

mercator() {
    data samples/plasticparcels
    carries "$data/test_*_mesh_?gr.nc" "$data/test_[UVK]*_2020-*.nc" 'lon: 18.3, lat: 35' --set time.duration=auto
    holds out '.start == "2020-01-04 12:00:00" and .date == "2020-01-05 12:00:00" and .tracers.dye.budget.boundary < 0 and .correction_relative < 1e-3'
}
check "Mercator's cut-out: a split mesh, and a file for each variable and day" mercator

counts() {
    data "samples/$1"
    run out global --set "grid={mesh: $data}" --set tracers.dye= --steps 1
    holds out ".wet_cells == $2 and (.volume / $3 | near(1; 1e-7))"
}
check "ORCA2, each cell once" counts sosie/mesh_mask_ORCA2.nc4 429869 1.3265327e18
check "a nest's domain_cfg" counts nemo_cookbook/2_domain_cfg.nc 129197 9.3038622e15
