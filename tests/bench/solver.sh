# The elliptic solver beside hypre, and the dynamics that it serves.
# shellcheck source=tests/bench/support.sh
. "$(dirname "$0")/support.sh"

ms() { command=solve least '.seconds.solve * 1000' "$@"; }
solved() { row "$1" "$(ms "${@:2}")" ms; }

# example NAME SIZE DOUBLE-SIZE UNKNOWNS
example() {
    echo "solve --example $1"
    local own peer
    own=$(ms --example "$1" --cpus 1)
    row "  one core" "$own" ms
    if [ -x "$BUILD/tests/bench/hypre" ]; then
        peer=$(for _ in 1 2 3; do OMP_NUM_THREADS=1 "$BUILD/tests/bench/hypre" "$1"; done | sort -g | head -n 1)
        row "  hypre, one core" "$(jq -n "$peer * 1000")" "ms, or $(jq -n "$peer * 1e4 / $own | round / 10") times as long"
    else
        echo "  hypre was not found by configure; install libhypre-dev"
    fi
    solved "  $cores cores" --example "$1" --gpus 0
    for api in $apis; do solved "  one GPU, $api" --example "$1" --gpu-api "$api"; done
    row "  growth of peak memory" \
        "$(jq -n "($(peak_bytes solve --example "$1" --size "$3") - $(peak_bytes solve --example "$1" --size "$2")) / $4")" "bytes per unknown"
}
example modes 360x180 720x180 $((360 * 180 * 128))
example poisson 1440x720 2880x720 $((1440 * 720))

echo "other problems, one core"
solved "  modes at 2 degrees" --example modes --size 180x90 --cpus 1
solved "  poisson on 1001 x 499" --example poisson --size 1001x499 --cpus 1
for relief in /usr/share/ferret-vis/data/etopo{60,20}.cdf; do
    [ ! -e "$relief" ] || solved "  a rigid lid on ${relief##*/}" --example poisson --relief "$relief" --cpus 1
done

for api in ${apis:+${apis%%$'\n'*}}; do
    for size in 360x180 1440x720; do
        echo "modes on $size, one GPU: with the transfers hidden, and one block at a time"
        for block in 8 16 32 64 128; do
            options=(--example modes --size "$size" --gpu-api "$api" --block "$block")
            row "  blocks of $block" "$(ms "${options[@]}")" \
                "ms, $(STARPU_DISABLE_ASYNCHRONOUS_COPY=1 ms "${options[@]}" --overlap 1 | xargs printf %.2f) ms"
        done
    done
done

echo "galewsky, two tracers"
timed "  one core" galewsky --steps 100 --cpus 1
timed "  $cores cores" galewsky --steps 100 --gpus 0
timed "  1000 x 500, three layers, $cores cores" galewsky --steps 10 --gpus 0 --set 'grid.size=[1000,500,3]'
for api in $apis; do timed "  one GPU, $api" galewsky --steps 100 --gpu-api "$api"; done
