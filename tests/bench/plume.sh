# The limited area, beside plain Fortran.
# shellcheck source=tests/bench/support.sh
. "$(dirname "$0")/support.sh"

plume=(plume --set tracers.plume.exact=false)
echo "plume, 256 x 256 x 32, 500 steps"
peer=
if hash gfortran 2>/dev/null; then
    gfortran -O3 -march=native "$here/bench/plume.f90" -o peer
    peer=$(./peer 256 32 500 -25000 25000 1 1 | sed -n 's/.* s, *\([0-9.]*\) ns.*/\1/p')
    row "  Fortran, one core" "$peer" "ns per wet cell and step"
fi

beside() {
    local own
    own=$(best "${@:2}")
    row "$1" "$own" "ns${peer:+, $(jq -n "$peer * 10 / $own | round / 10") times as fast}"
}
beside "  one core" "${plume[@]}" --cpus 1
beside "  two cores" "${plume[@]}" --cpus 2
[ "$cores" -le 2 ] || beside "  $cores cores" "${plume[@]}" --gpus 0
beside "  one core, with tracer everywhere" "${plume[@]}" --cpus 1 \
    --set 'tracers.plume.initial.puff={peak: 1, x: 0, y: 0, altitude: 0, width: 20 km, thickness: 400}'

# The wind and the diffusivities vary along every axis, and from one record to the next.
values=$(seq -s, 1 0.05 1.76)
ncgen -o wind.nc <<END
netcdf wind {
dimensions: time = 2; z = 2; y = 2; x = 2;
variables: double time(time), z(z), y(y), x(x), u(time, z, y, x), v(time, z, y, x), kxy(time, z, y, x), kz(time, z, y, x);
    time:units = "hours since 2000-01-01";
data: time = 0, 1; z = 0, 600; y = -25e3, 25e3; x = -25e3, 25e3; u = $values; v = $values; kxy = $values; kz = $values;
}
END
fields=("${plume[@]}" --set 'flow={files: wind.nc}' --set 'diffusion={}' --steps 100)
beside "  one core, with 3-D wind and diffusivities" "${fields[@]}" --cpus 1
beside "  the same over a hill" "${fields[@]}" --cpus 1 --set 'grid.box.hills=[{x: 0, y: 0, height: 200, width: 5 km}]'
timed "  101 x 77 x 45, one core" "${plume[@]}" --cpus 1 --set 'grid.size=[101,77,45]'
timed "  900 x 700 x 20, one core" "${plume[@]}" --cpus 1 --set 'grid.size=[900,700,20]' --set time.step=1 --steps 20
for api in $apis; do
    row "  one GPU, $api" "$(least '.seconds.stepping * 1000' "${plume[@]}" --gpu-api "$api")" "ms in all"
    row "  the same with 3-D fields" "$(least '.seconds.stepping * 5000' "${fields[@]}" --gpu-api "$api")" "ms in all"
done

peak() { peak_bytes run "${plume[@]}" --steps 2 --set "grid.size=[$1,256,32]"; }
row "  growth of peak memory" "$(jq -n "($(peak 512) - $(peak 256)) / (256 * 256 * 32)")" "bytes per cell"
