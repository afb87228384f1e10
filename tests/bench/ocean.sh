# Tracers in the ocean.
# shellcheck source=tests/bench/support.sh
. "$(dirname "$0")/support.sh"

ratio() { row "$1" "$(jq -n "($2 / $3 - 1) * 100")" "% more"; }

sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1
row "triad, one core" "$("$BUILD/tests/bench/triad")" GB/s

echo "ocean-offline, 360 x 331 x 75, two tracers"
timed "  one core" ocean-offline --cpus 1 --steps 30
growth ocean-offline
plain=$(best ocean-offline --cpus "$cores" --steps 110)
row "  $cores cores" "$plain" "ns per wet cell and step"
shares=$((cores < 4 ? cores : 4))
ratio "  the same cores as $shares ranks" "$(ranks=$shares best ocean-offline --gpus 0 --steps 110)" "$plain"
ratio "  with a snapshot every 50 steps" "$(best ocean-offline --cpus "$cores" --steps 110 --set output.every=50h)" "$plain"
for api in $apis; do
    row "  one GPU, $api" "$(jq -n "2 / $(best ocean-offline --gpu-api "$api" --set time.duration=2000h)")" "G tracer-cell updates a second"
done

echo "other shapes, one core"
timed "  1440 x 100 x 75" ocean-offline --cpus 1 --steps 20 --set 'grid.size=[1440,100,75]'
timed "  211 x 173 x 31" ocean-offline --cpus 1 --steps 100 --set 'grid.size=[211,173,31]'
timed "  20 x 40 x 36" ocean-offline --cpus 1 --set time.duration=3000h --set 'grid.size=[20,40,36]'
timed "  one tracer" ocean-offline --cpus 1 --steps 20 --set 'tracers={a: {initial: 1}}'
timed "  eight tracers" ocean-offline --cpus 1 --steps 10 --set "tracers={$(seq -s, -f 't%g: {initial: 1}' 8)}"
timed "  upwind" ocean-offline --cpus 1 --steps 20 --set advection=upwind
timed "  with time means" ocean-offline --cpus 1 --steps 20 --set output.means=true
timed "  a basin with partial cells" ocean-offline --cpus 1 --steps 20 --set grid.idealised=basin --set time.step=auto \
    --set 'tracers.dye.sources=[]'
timed "  a globe with continents" global --cpus 1 --steps 20 --set 'grid.size=[360,330,75]' --set output.means=false

run out gyre --steps 1 >/dev/null
/usr/bin/time -o wall -f %e tileflow run gyre --steps 1 --out out --overwrite --quiet >/dev/null
row "tileflow run gyre --steps 1" "$(cat wall)" "s in all"
