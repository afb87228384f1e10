# Scheduling experiments: their rows, their files, and runs that go wrong.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

small=(gyre --set 'grid.size=[16,12,3]' --steps 5 --repeats 1)
sweep() { command=sweep run "$@"; }

# rows FOLDER CONDITION: on the rows of sweep.csv as a list of objects, in jq.
rows() {
    cat "$1/sweep.csv"
    jq -Rse '[scan("(?:\"[^\"]*\"|[^\"\n])+") | [("," + .) | scan(",((?:\"[^\"]*\")+|[^,]*)")[0]
        | if startswith("\"") then .[1:-1] | gsub("\"\""; "\"") else tonumber? // . end]]
        | if map(length) | unique | length > 1 then error("uneven rows") else . end
        | .[0] as $names | .[1:] | map([$names, .] | transpose | map({(.[0]): .[1]}) | add) | '"$2" "$1/sweep.csv"
}

# launcher: puts an mpirun on the path that starts one process, and misbehaves by the number of ranks.
# Each run that hangs has a process beside it, and names both in the file `hung`.
launcher() {
    mkdir -p bin
    cat >bin/mpirun <<'END'
#!/bin/bash
ranks=$2 words=("${@:3:$#-4}") case=("${@: -2}")
case $ranks:$* in
*" check "*) ;;
2:*) sleep 600 & echo "$$ $!" >hung && wait ;;
3:*) kill -SEGV $$ ;;
4:* | 5:*--warm-up*) words+=("--set=$CHANGE") ;;
esac
exec "${words[@]}" "${case[@]}"
END
    chmod +x bin/mpirun
    rm -f hung
    PATH=$PWD/bin:$PATH
}

soon() {
    for _ in {1..600}; do "$@" && return; sleep 0.05; done
    false
}

gone() { for pid; do ! grep -qs '^State:\s*[^Z[:space:]]' "/proc/$pid/status" || return; done; }

combinations() {
    unset STARPU_PERF_MODEL_DIR
    run alone "${small[@]:0:5}" --sched dmda --cpus 1
    tileflow sweep "${small[@]}" --sched eager,dmda --tile 8x6,off --cpus 0,1 --gpus 0 --repeats 2 >table 2>progress
    rows gyre-sweep.out 'map([.policy, .tile, .tiles]) == [["eager", "8x6", 4], ["dmda", "8x6", 4], ["eager", "off", 1], ["dmda", "off", 1]]
        and all(.status == "ok" and .cpus == 1 and .gpus == 0 and .ranks == 1 and .repeats == 2 and .steps_timed == 4
            and .idle_share_cpu >= 0 and .idle_share_cpu < 1 and .idle_share_cuda == "" and .tasks_per_step_cuda == 0
            and .tasks_per_step_cpu >= .tiles and .bytes_per_step == 0 and .message == "")'
    local sum=0 checksum times
    for checksum in $(jq -r '.tracers[].checksum' alone/summary.json); do sum=$((sum + 0x$checksum)); done
    rows gyre-sweep.out "all(.checksum == \"$(printf 0x%016x $sum)\")"
    times=$(jq -s 'map(.seconds.stepping / 4) | [min, add / 2, max]' gyre-sweep.out/sweep-runs/002/[12]/summary.json)
    rows gyre-sweep.out ".[1] | [[.seconds_per_step_min, .seconds_per_step_median, .seconds_per_step_max], $times]
        | transpose | all(.[0] / .[1] - 1 | fabs < 1e-5)"

    [ "$(grep -cE '^(eager|dmda), (8x6|off), 1 CPU +ok ' table)" = 4 ]
    [ "$(grep -c '>dmda, 8x6, 1 CPU</text>' gyre-sweep.out/sweep.html)" -ge 3 ]
    grep "class='whisker'" gyre-sweep.out/sweep.html
    [ "$(grep -oP 'row \K\d' progress | tr -d '\n')" = 123412344321 ]
    [ "$(find gyre-sweep.out/sweep-runs -type f -printf '%f\n' | sort | uniq -c | xargs)" = '12 messages.txt 12 summary.json' ]
    # The lone run has left such a model in StarPU's home, which must not take this one's place.
    find .starpu -name '*_transport.*' | grep .
    find gyre-sweep.out/sweep-models -name '*_transport.*' | grep .
}
check "a row for each combination, from interleaved runs" combinations

defaults() {
    sea
    sweep plain sea.yaml --repeats 1
    rows plain "length == 1 and (.[0] | .policy == $(jq .scheduler plain/sweep-runs/001/1/summary.json)
        and .tile == \"auto\" and .cpus >= 1 and .steps_timed == 8)"
    [ ! -e plain/sweep-models ]
    exits 1 'no combination succeeded' sweep plain sea.yaml --repeats 1 --warm-up 10
    rows plain '.[0].message | test("ends after 10 steps")'
    sweep plain sea.yaml --repeats 1 --set time.duration='100 years' --set tile=2x3 --warm-up 3
    rows plain '.[0] | .tile == "2x3" and .steps_timed == 47'
}
check "defaults, for a short case and a long one" defaults

two_ranks() {
    sweep ranks "${small[@]}" --ranks 2 --cpus 1 --tile 8x6
    rows ranks 'map([.ranks, .status]) == [[2, "ok"]]'
    holds ranks/sweep-runs/001/1 '.ranks == 2'
    ranks=1 exits 2 'without a launcher' sweep launched gyre
}
check "ranks" two_ranks

goes_on() {
    launcher
    exits 1 'no combination succeeded' sweep mixed "${small[@]}" --ranks 2,3 --cpus 1 --timeout 1s
    rows mixed 'map(.status) == ["timeout", "failed"] and (.[1].message | test("signal 11"))
        and all(.seconds_per_step_median == "")'
    grep 'signal 11' mixed/sweep.html
    # shellcheck disable=SC2046 # two numbers
    soon gone $(cat hung)
    touch mixed/sweep-runs/001/earlier
    sweep mixed "${small[@]}" --cpus 1 --gpus 99,0
    rows mixed 'map(.status) == ["failed", "ok"] and (.[0].message | test("--gpus 99: found"))'
    [ "$(ls mixed/sweep-runs/001)" = calibration ]
}
check "runs that hang, crash or fail are rows" goes_on

differences() {
    launcher
    CHANGE=tracers.dye.initial=1 exits 1 'differ in 2 of 3' sweep odd "${small[@]}" --ranks 4,1,5 --cpus 1
    rows odd 'map(.status) == ["differs", "ok", "differs"] and .[0].checksum != .[1].checksum
        and (.[0].message | test("dye .*other rows")) and (.[2].message | test("dye .*run to run"))'
    CHANGE=dynamics.angle=10 exits 1 'differ in 1 of 2' sweep odd williamson2 --set 'grid.size=[24,12,1]' \
        --steps 1 --repeats 1 --ranks 1,4 --cpus 1
    rows odd '.[1].message | test("the dynamics")'
}
check "checksums that differ" differences

# ended SIGNAL STATUS: in the middle of a run that would take years.
ended() {
    local status=0 child
    tileflow sweep "${small[@]}" --set time.duration='1e6 years' --steps 1000000000 --sched all --cpus 1 \
        --out "$1" >table 2>progress &
    soon test -e "$1/sweep-runs/001/calibration/tracers.nc"
    child=$(cat "/proc/$!/task/$!/children")
    kill "-$1" $!
    wait $! || status=$?
    [ $status = "$2" ]
    soon gone $((child))
    rows "$1" "map(.policy) == (\"$(tileflow info | sed -n 's/^policies *//p')\" | split(\", \")) and all(.status == \"pending\")"
}
check "an interrupted sweep ends its run" ended TERM 1
check "so does one that is killed" ended KILL 137

refusals() {
    mkdir -p kept/sweep-runs/001
    echo earlier >kept/sweep.csv
    cp -r kept before
    exits 2 'kept/sweep.csv .*--overwrite' tileflow sweep "${small[@]}" --out kept
    refused() { exits 2 "$1" sweep kept "${small[@]}" "${@:2}"; }
    refused "unknown scheduling policy 'dmd'" --sched lws,dmd
    refused 'empty item' --sched lws,
    refused "--tile: '8' is not a size" --tile auto,8
    refused "--cpus: '-1' is not a whole number" --cpus 1,-1
    refused "--ranks: '0'" --ranks 0
    refused 'no combination has a worker' --cpus 0 --gpus 0
    refused 'past the limit' --cpus "$(seq -s, 101)" --gpus "$(seq -s, 100)"
    refused "--repeats: '0'" --repeats 0
    refused "--timeout: '3 m' is not a time" --timeout '3 m'
    refused 'no step of 5 would be timed' --warm-up 5
    refused 'does not take --trace' --trace
    refused "unknown key 'time.duraton'" --set time.duraton=1
    refused 'largest stable step' --set time.step='9 years'
    refused 'neither cuda nor opencl' --gpu-api metal
    diff -r before kept
    exits 2 'cannot open missing.yaml' sweep new/folder missing.yaml
    exits 2 'is a pipe' sweep new/folder <(echo 'tracers: {}')
    [ ! -e new ]
}
check "bad input replaces nothing" refusals

hostile_text() {
    # shellcheck disable=SC2016 # no shell may expand it
    local name='-$(touch pwned) <i>&'
    export policy=$'=1+\x222\x22;<script>\n`touch pwned`\e'
    tileflow example gyre >"./$name.yaml"
    STARPU_SCHED_LIB=absent.so tileflow sweep "${small[@]:1}" --sched "$policy,lws" --cpus 1 -- "$name.yaml" >table 2>&1
    # shellcheck disable=SC2016 # jq's
    rows "./$name-sweep.out" 'map(.status) == ["failed", "ok"] and .[0].policy == "\u0027" + $ENV.policy'
    [ ! -e pwned ]
    grep '&#60;script&#62;' "./$name-sweep.out/sweep.html"
    [ "$(grep -cE '<(script|i)>' "./$name-sweep.out/sweep.html")" = 0 ]
    [ "$(grep -c $'\e' table)" = 0 ]
}
check "users' text stays text" hostile_text
