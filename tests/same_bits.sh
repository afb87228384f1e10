# The same results, to the bit, however the work is cut up and whatever does it.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

check "the reference run" run reference "${busy[@]}" --cpus 1 --tile off

agrees() {
    run other "${busy[@]}" "$@"
    same_results reference other
}

for tile in auto 13x10 7x3 25x19 1x1; do check "tiles of $tile" agrees --tile $tile; done
for cpus in 2 5; do check "$cpus workers" agrees --tile 9x4 --cpus $cpus; done

simd() {
    needs_simd "$1"
    agrees --tile 11x8 --simd "$1"
}
for level in baseline avx2 avx512; do check "SIMD level $level" simd $level; done

# device API OPTIONS CASE...
device() {
    local api=$1 workers
    read -ra workers <<<"$2"
    shift 2
    needs_device "$api"
    run cores "$@" --cpus 1
    run other "$@" --gpus 1 --gpu-api "$api" "${workers[@]}"
    holds other ".workers.$api == 1"
    same_results cores other
}
changing_sea
for api in opencl cuda; do
    check "$api alone" device $api '' "${busy[@]}"
    check "$api beside a core" device $api '--cpus 1 --tile 9x7 --sched random' "${busy[@]}"
    check "$api with narrow slabs" device $api '' "${busy[@]}" --set advection=upwind --set 'grid.size=[38,20,101]' --steps 3
    check "$api with a flow that changes" device $api '--tile 2x2' "${changing[@]}"
done
