# Traces: what they tell of each task, and what they show of the order of tasks.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

# A line for each task: kernel, step, tile, start, end and place in the order of submission.
tasks() {
    awk -F ': ' '{ value[$1] = $2 } /^$/ { if ("EndTime" in value && "Model" in value)
        print value["Name"], value["Iteration"], value["StartTime"], value["EndTime"], value["SubmitOrder"]; delete value }' "$1/tasks.rec"
}

# Three bands of four tiles, with a record after each step.
check "a traced run" run traced gyre --steps 12 --tile 16x16 --set output.every='1 day' --cpus 2 --trace

explains_itself() {
    pj_dump -z traced/paje.trace >dump
    for kernel in transport pack halo zonal combine; do grep -m1 "^State.*, $kernel$" dump; done
    [ "$(tasks traced | awk '$1 == "transport" { print $2, $3 }' | sort -u | wc -l)" = $((12 * 12)) ]
    colour() { awk -v kernel="$1" '$1 == 6 && $2 == kernel && $3 == "WS" { print $5, $6, $7 }' traced/paje.trace; }
    [ "$(colour pack)" = "$(colour halo)" ]
    [ "$(colour pack)" != "$(colour transport)" ]
    awk -v RS= '/Name: tracers\n/ && /Coordinates: 48 32/' traced/data.rec | grep Handle
    [ -s traced/prof_file_0 ]
    [ -s traced/dag.dot ]
}
check "tasks have their kernel, colour, step and tile, and data its name" explains_itself

# Enough work that the submitting thread is ahead of the worker.
steps_overlap() {
    run slow ocean-offline --set 'grid.size=[256,256,40]' --steps 12 --tile 256x32 --cpus 1 --trace
    tasks slow | awk '$1 == "transport" { if (!($2 in first) || $4 < first[$2]) first[$2] = $4; if ($5 > last[$2]) last[$2] = $5 }
        END { for (n = 1; n < 12; n++) overlaps += first[n + 1] < last[n]; print overlaps; exit !overlaps }'
}
check "tiles start a step before the last has ended" steps_overlap

# Tiles 0 to 3 are the first band. A band's second `combine` is for the budgets.
integrals_wait() {
    tasks traced | sort -k 6n | awk '$1 == "zonal" && $2 == 5 { tiles[int($3 / 4)]++; if ($5 > ended[int($3 / 4)]) ended[int($3 / 4)] = $5 }
        $1 == "combine" && $2 == 5 && !seen[int($3 / 4)]++ { band = int($3 / 4); bands++; early += tiles[band] != 4 || $4 < ended[band] }
        END { print bands, early; exit bands != 3 || early }'
}
check "a zonal integral starts after its last tile" integrals_wait

some_steps() {
    run part gyre --steps 300 --tile 32x24 --trace-steps 200-202
    pj_dump -z -q part/paje.trace
    awk '/start_profiling/ { start = $2 } END { exit start == "" || start != 0 }' part/paje.trace
    [ "$(tasks part | awk '$1 == "transport" { print $2 }' | sort | uniq -c | xargs)" = "4 200 4 201 4 202" ]
    [ "$(wc -c <part/paje.trace)" -lt 300000 ]
    [ "$(wc -c <part/prof_file_0)" -lt 3000000 ]
    run part gyre --steps 1
    [ "$(find part -name '*.rec' -o -name '*.dot' -o -name 'prof_file*' -o -name '*.data' -o -name '*.trace')" = "" ]
    exits 2 'this run takes the steps 1-300' run part gyre --steps 300 --trace-steps 400-401
    exits 2 'not a range' run part gyre --trace-steps 9-3
    [ -e part/summary.json ]
}
check "a range of steps" some_steps

# In the graph of two ranks with a tile each, a halo waits for the other rank's edge.
graph() {
    ranks=2 run pair gyre --steps 5 --tile off --cpus 1 --trace-steps 2-3
    node() { grep -F "label=\"$1\\nstep 2\\ntile $2\\nrank $2\"" pair/graph.dot | cut -d '"' -f 2; }
    grep "\"$(node transport 0)\" -> \"$(node pack 0)\"" pair/graph.dot
    grep "\"$(node pack 0)\" -> \"$(node halo 1)\"" pair/graph.dot
    [ "$(grep -c 'label=' pair/graph.dot)" = 12 ]
}
check "the task graph" graph
