# NEMO's tracer physics.
# shellcheck source=tests/bench/support.sh
. "$(dirname "$0")/support.sh"

echo "ocean-active, 360 x 331 x 75, temperature and salinity"
timed "  one core" ocean-active --cpus 1 --steps 10
jq -r '.kernels | to_entries | sort_by(-.value.seconds) | (map(.value.seconds) | add) as $all | .[:6][] |
    "\(.key) \(100 * .value.seconds / $all)"' out/summary.json | while read -r kernel share; do
    row "    $kernel" "$share" "% of the kernels' time"
done
growth ocean-active
timed "  $cores cores" ocean-active --cpus "$cores" --steps 20
for api in $apis; do
    row "  one GPU, $api" "$(jq -n "1 / $(best ocean-active --gpu-api "$api" --set time.duration=200h)")" "G cells a second"
done

# changed NAME KEY=VALUE...
changed() {
    local name=$1 keys=()
    for key in "${@:2}"; do keys+=(--set "$key"); done
    timed "  $name" ocean-active --cpus 1 --steps 10 --set 'grid.size=[211,173,31]' --set time.step=auto --set time.duration='1 year' "${keys[@]}"
}

echo "211 x 173 x 31 on one core, with one thing changed"
changed "nothing"
for scheme in muscl cen2 cen4 fct4 ubs quickest; do changed $scheme advection=$scheme; done
changed "triads" diffusion.direction=triads
changed "a bilaplacian instead" 'diffusion={bilaplacian: 1e11}'
changed "both kinds of eddies" 'eddies={diffusivity: 1000, mixed_layer: fixed}'
changed "fluxes, light and restoring" 'surface={heat: -50, light: 50}' 'tracers.salinity.restore=1 year'
changed "convective adjustment" convection=adjust
changed "maps of transports" output.transports=true
changed "trends" output.trends=true
changed "four more tracers" tracers.{a,b,c,d}.initial=1
changed "a basin with partial cells" grid.idealised=basin
changed "the same, with interpolation and the bottom layer" grid.idealised=basin diffusion.partial_cells=interpolate \
    'bottom_layer={diffusivity: 1000, advection: density}'
timed "levitus, one core" levitus --cpus 1 --steps 20
