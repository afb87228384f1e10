# The default against the cores alone, a GPU alone, StarPU's policies on both, and other tiles.
# shellcheck source=tests/bench/support.sh
. "$(dirname "$0")/support.sh"

# swept ARGUMENT...: the median milliseconds a step of the fastest combination, and which that is.
swept() {
    tileflow sweep "${case[@]}" "$@" --timeout 2min --out swept --overwrite --quiet >/dev/null || exit
    awk -F , 'NR == 1 { for (n = 1; n <= NF; n++) at[$n] = n }
        $at["status"] == "ok" { print 1e3 * $at["seconds_per_step_median"], $at["policy"], $at["tile"] }' swept/sweep.csv |
        sort -g | head -n 1
}

# fastest NAME ARGUMENT...
fastest() {
    local time policy tile
    read -r time policy tile < <(swept "${@:2}")
    row "  $1" "$time" "ms a step ($policy, $tile)"
}

beside_a_gpu() {
    fastest "the cores alone" --gpus 0
    fastest "a GPU alone" --gpus 1
    fastest "both, under the best of StarPU's policies" --sched lws,dmda,dmdar,dmdas,modular-heft,heteroprio \
        --cpus $((cores > 2 ? cores - 2 : 1)) --gpus 1
    local limit
    limit=$(tileflow check "${case[@]}" --cpus 1 --tile off | awk '$1 == "memory" { print int(0.7 * $2 / 1.048576) }')
    export STARPU_LIMIT_CUDA_MEM=$limit STARPU_LIMIT_OPENCL_MEM=$limit
    fastest "70% of the memory: the default"
    fastest "70% of the memory: a GPU alone" --gpus 1
    unset STARPU_LIMIT_CUDA_MEM STARPU_LIMIT_OPENCL_MEM
}

# compare EXAMPLE NX NY NZ STEPS
compare() {
    case=("$1" --set "grid.size=[$2,$3,$4]" --set time.step=auto --set time.duration='1 year' --steps "$5")
    echo "$1, $2 x $3 x $4"
    fastest "the default"
    local tiles=()
    for bands in $cores $((2 * cores)) $((8 * cores)); do tiles+=("$2x$((($3 + bands - 1) / bands))"); done
    tiles+=("$((($2 + 1) / 2))x$((($3 + cores - 1) / cores))")
    fastest "the cores, on the best of other tiles" --gpus 0 --tile "$(IFS=, && echo "${tiles[*]}")"
    [ -z "$apis" ] || beside_a_gpu
}

compare ocean-offline 64 48 31 1000
compare ocean-offline 360 331 75 20
compare ocean-active 64 48 31 150
compare ocean-active 211 173 31 20
compare plume 64 64 16 3000
compare plume 256 256 32 200
