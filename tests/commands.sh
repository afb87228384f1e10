# The commands, as the manual shows them.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

default_case() {
    tileflow run gyre >results 2>progress
    grep 'Results are in gyre.out' results
    grep '^100%  step 3650  0011-01-01 00:00:00' progress
    holds gyre.out '.steps == 3650 and .cells == 61440 and .wet_cells < .cells and .tasks > .steps and .ranks == 1
        and .seconds.total > .seconds.stepping and .case.advection == "muscl" and .tracers.age.max <= 10
        and (.tracers.dye.budget | .source == 31536000 and (.residual / .source | near(0; 1e-13)))'
    ncdump -h gyre.out/tracers.nc | grep 'float age(time, z, y, x)'
    ncdump -h gyre.out/zonal.nc | grep 'time = UNLIMITED ; // (10 currently)'
}
check "run gyre" default_case

on_a_terminal() {
    script -qec 'tileflow run gyre --out bar --steps 50' typescript
    grep -E '\[#+\] 100%.*left' typescript
}
check "a progress bar on a terminal" on_a_terminal

printed_example() {
    tileflow example "$1" >"$1.yaml"
    local options=(--steps 2 --set 'grid.size=[60,50,9]')
    grep -q size "$1.yaml" || options=(--steps 2)
    run printed "$1.yaml" "${options[@]}"
    run built-in "$1" "${options[@]}"
    same_results printed built-in
}
for name in $(tileflow example | cut -d' ' -f1); do check "example $name" printed_example "$name"; done

describes() {
    sea
    tileflow check sea.yaml >description
    for line in 'grid +4 x 3 x 2, closed; 21 wet cells' 'flow +velocities: u=uoce v=voce kz=avt' 'time .*standard calendar' \
        'step +86400 s, 10 of them; stable up to' 'tiles +1 ' 'memory .* MB'; do grep -E "^$line" description; done
    [ ! -e sea.out ]
}
check "check" describes

# As an editor on Windows saves it, in a folder with an awkward name, with junk on land.
as_people_save_it() {
    sea
    run clean sea.yaml
    mkdir -p 'mes données [1]'
    sea 's/\b7\b/NaN/g'
    mv sea.nc 'mes données [1]'
    { printf '\xef\xbb\xbf'; sed 's/1e3/1.0E+3 m^2\/s/; s/: 10 days/:\xc2\xa0"240h"/; s/files: sea.nc/files: [s?a.nc]/; s/$/\r/' sea.yaml; } >'mes données [1]/sea.yaml'
    run saved 'mes données [1]/sea.yaml'
    same_results clean saved
}
check "a case file as people save it" as_people_save_it

manual() { tileflow help keys | diff - "$here/../doc/keys.md"; }
check "doc/keys.md is what 'help keys' prints" manual
