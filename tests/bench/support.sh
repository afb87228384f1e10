# What the benchmarks share. They time whole runs of the program, by its own summaries.
# shellcheck source=tests/support.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support.sh"
trap 'rm -rf "$scratch"' EXIT
unset STARPU_NCUDA STARPU_NOPENCL
info=$(tileflow info)
# shellcheck disable=SC2034 # for the scripts
cores=$(sed -n 's/^machine *\([0-9]*\) cores.*/\1/p' <<<"$info")
# shellcheck disable=SC2034
apis=$(sed -n 's/^devices *//p' <<<"$info" | tr , '\n' | awk '$1 > 0 { print tolower($2) }')

# least FIGURE ARGUMENT...: of three runs; the figure is jq's, from the summary.
least() {
    for _ in 1 2 3; do
        run out "${@:2}" >/dev/null || exit
        jq "$1" out/summary.json
    done | sort -g | head -n 1
}

# In ns per wet cell and step.
best() { least '.seconds.stepping / .steps / .wet_cells * 1e9' "$@"; }

row() { printf '%-58s %8.2f %s\n' "$@"; }
timed() { row "$1" "$(best "${@:2}")" "ns per wet cell and step"; }

peak_bytes() {
    /usr/bin/time -o peak -f %M tileflow "$@" --cpus 1 --out out --overwrite --quiet >/dev/null
    echo $(($(cat peak) * 1024))
}

peak() { peak_bytes run "$1" --steps 2 --set "grid.size=[$2,331,75]"; }
growth() { row "  growth of peak memory" "$(jq -n "($(peak "$1" 720) - $(peak "$1" 360)) / (360 * 331 * 75)")" "bytes per cell"; }
