# Ten tracers in hourly global winds, and what reading, regridding and correcting them costs. That is
# the time saved by the same steps on a loop of two records, which are made ready only once.
# shellcheck source=tests/bench/support.sh
. "$(dirname "$0")/support.sh"

echo 'tracers:' >ten.yaml
for n in 0 1 2 3 4 5 6 7 8 9; do
    echo "  t$n: {half_life: 8 days, sources: [{lon: $((36 * n)), lat: $((15 * n - 65)), pressure: 500 hPa, rate: 1}]}"
done >>ten.yaml

# share NAME OPTION...
share() {
    local hourly looped
    hourly=$(least .seconds.total ten.yaml --set flow.files=hourly.nc "${@:2}")
    timed=$(jq -r '"\(.steps) steps of \(.step) s at \(.seconds.stepping / .steps / .wet_cells * 1e10 | round / 10) ns per cell"' out/summary.json)
    looped=$(least .seconds.total ten.yaml --set 'flow={files: two.nc, repeat: true}' \
        --set "time={duration: $hours h, step: $(jq .step out/summary.json)}" "${@:2}")
    row "  $1" "$hourly" "s in all; $timed; the flow takes $(jq -n "1000 - $looped / $hourly * 1000 | round / 10")%"
}

# winds DEGREES HOURS
winds() {
    hours=$2
    "$BUILD/tests/bench/winds" hourly.nc "$1" $((hours + 1))
    "$BUILD/tests/bench/winds" two.nc "$1" 2
    echo "ten tracers for $hours h in hourly winds, $1 degrees and 37 levels"
    share "one core" --cpus 1
    share "$cores cores" --gpus 0
    for api in $apis; do share "one GPU, $api" --gpu-api "$api"; done
}
winds 1 24
winds 2.5 48

short=(run ten.yaml --set flow.files=hourly.nc --set 'time.duration=6 h')
row "growth of peak memory from 6 to $hours records" \
    "$(jq -n "($(peak_bytes run ten.yaml --set flow.files=hourly.nc) / $(peak_bytes "${short[@]}") - 1) * 100")" %
