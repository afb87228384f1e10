# report.html: what it shows is what the files hold.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"
export STARPU_NCPU=1

# finds XPATH: in the report of the folder `out`.
finds() { xmllint --huge --xpath "$1" out/report.html; }
says() { finds 'string(//body)' | grep -F "$1"; }

# figure HEADING CAPTION: the path of the first figure under the heading whose caption starts so.
figure() { echo "(//figure[preceding::h2[1] = '$1' and starts-with(figcaption, '$2')])[1]"; }

# Well-formed, with no address but those of its own parts, and no number that is none.
sound() {
    xmllint --huge --noout out/report.html
    [ "$(finds "count(//@src | //link | //@href[not(starts-with(., 'data:image/png;base64,') or starts-with(., '#'))])")" = 0 ]
    [ "$(sed "s/base64,[^']*//" out/report.html | grep -ciE '://|url\(|@import|\b(nan|inf)\b|[ML]-?(nan|inf)|\(null\)')" = 0 ]
}

# sketch FIGURE [FRAME]: its pixels by row, as L for land, # for the top of the scale, and a dot for others.
sketch() {
    finds "string($1/svg/g/image[${2:-last()}]/@href)" | cut -d, -f2 | base64 -d | pngtopnm | pnmtoplainpnm | tr '\n' ' ' |
        awk '{ for (n = 5; n <= NF; n += 3) {
            land = $n == 181 && $(n + 1) == 175
            printf "%s%s", land ? "L" : ($n > 240 ? "#" : "."), (n - 2) / 3 % $2 || n + 2 == NF ? "" : " " } }'
}

# values FILE VARIABLE: one a line.
values() { ncdump -p 9,17 -v "$2" "out/$1" | sed -n "/^ $2 =/,/;/p" | tr -s ' ,;' '\n' | grep -E '^[-0-9_]'; }

# agree TOLERANCE A B: two lists of numbers.
agree() {
    jq -en --argjson a "[$(xargs <<<"$2" | tr ' ' ,)]" --argjson b "[$(xargs <<<"$3" | tr ' ' ,)]" \
        "(\$a | length) == (\$b | length) and (\$a | length) > 0 and all([\$a, \$b] | transpose[]; (.[0] - .[1] | fabs) <= $1 * (.[1] | fabs))"
}
extremes() { grep -v _ | sort -g | sed -n '1p;$p'; }
range_of() { finds "string($1/div/span)" | awk '{ print $1, $3 }'; }

daily=(sea.yaml --set time.duration='3 days' --set output.every='1 day')

pictures() {
    sea
    run out "${daily[@]}"
    sound
    local map
    map=$(figure dye 'Map at 5 m')
    [ "$(sketch "$map")" = '.... .#.. ...L' ]
    [ "$(sketch "$map" 1)" = '.... .... ...L' ]
    [ "$(sketch "$(figure dye 'Section at 1°N')")" = '.#.. .#..' ]
    agree 1e-3 "$(range_of "$map")" "$(values tracers.nc dye | awk '(NR - 1) % 24 < 12' | extremes)"
    agree 1e-3 "$(range_of "$(figure dye 'Zonal mean')")" "$(values zonal.nc dye_zonal_mean | extremes)"
    [ "$(finds "concat(//input/@max, ' ', count($map/svg/g/image), ' ', //span[@data-from = 1])")" = '2 3 2000-01-03 00:00:00, snapshot 2 of 3' ]
}
check "maps and sections lie as the grid does, and span the files' values" pictures

numbers() {
    sea
    run out "${daily[@]}"
    agree 1e-4 "$(finds "//tr[th = 'dye']/td[position() > 1]/text()")" "$(jq '.tracers.dye | .min, .max, .budget[]' out/summary.json)"
    agree 1e-3 "$(finds "$(figure Time Kernels)//title/text()")" "$(jq '[.kernels[].seconds] | sort | reverse[]' out/summary.json)"
    agree 1e-3 "$(finds "string($(figure Time Workers)//title)")" "$(jq '.activity.workers[0].busy' out/summary.json)"
    # A steady source is a straight line from the origin, and its last point lies at 259200.
    finds "string($(figure dye Budget)//path[@class = 'line c1']/@d)" | tr -c '0-9.' ' ' |
        awk -v tick="$(finds "string($(figure dye Budget)//text[. = '200000']/@y)")" \
            '{ last = 200000 * ($2 - $9) / ($2 - tick); exit !(NF == 9 && last > 258500 && last < 260000) }'
}
check "tables, bars and lines have the summary's numbers" numbers

budgets() {
    local open=("${daily[@]}" --set grid.sides=open --set tracers.dye.half_life='1 day' --set tracers.dye.initial=1e-9)
    sea
    run early "${open[@]}" --set time.duration='1 day'
    ranks=2 run out "${open[@]}" --tile 2x2
    holds out '.tracers.dye | .through.sides < 0 and .budget.decay < 0'
    agree 0 "$(values zonal.nc dye_budget | sed -n '1,6p;13,18p')" "$(jq '.tracers.dye.budget[]' early/summary.json out/summary.json)"
    says 'rank 1, CPU 0'
}
check "a record's budget is that of a run that ends there, on two ranks too" budgets

# The file runs from the north, and from the ground up.
turned() {
    ncgen -o air.nc <<END
netcdf air { dimensions: level = 2, lat = 3, lon = 4 ; variables: double level(level), lat(lat), lon(lon), u(level, lat, lon), v(level, lat, lon) ;
level:units = "hPa" ; lat:units = "degrees_north" ; lon:units = "degrees_east" ; u:units = "m/s" ; v:units = "m/s" ;
data: level = 900, 500 ; lat = 52, 51, 50 ; lon = 0, 1, 2, 3 ; u = $(printf '0.01, %.0s' {1..23}) 0.01 ; v = $(printf '0, %.0s' {1..23}) 0 ; }
END
    echo '{flow: {files: air.nc}, time: {duration: 1 h}, tracers: {dye: {sources: [{lon: 1, lat: 52, pressure: 500 hPa, rate: 1}]}}}' >air.yaml
    run out air.yaml
    sound
    [ "$(sketch "$(figure dye 'Map at 500 hPa')")" = '.#.. .... ....' ]
    [ "$(sketch "$(figure dye 'Section at 52°N')")" = '.#.. ....' ]
    [ "$(sketch "$(figure dye 'Zonal mean')")" = '..# ...' ]
}
check "north and the sky are at the top, whatever the files' order" turned

names() {
    local name="<img src=x onerror=\"alert(1)\">&amp;'%s" units="</text><script>alert(2)</script>%n"
    sea
    cp sea.yaml "$name.yaml"
    run out "$name.yaml" --set "tracers.dye={initial: 1, units: $units}" --set 'stations.here={i: 1, j: 1}'
    sound
    [ "$(finds 'string(//h1)')" = "$name" ]
    [ "$(finds "string(//tr[th = 'dye']/td)")" = "$units" ]
    [ "$(finds "string($(figure dye Stations)/svg/text[@transform])")" = "$units" ]
    [ "$(finds 'count(//script | //img | //@onerror)')" = 0 ]
}
check "names and units stay text" names

scales() {
    run out gyre --set 'grid.size=[24,18,4]' --steps 20 --set output.precision=double --set 'tracers.none={initial: 0}' \
        --set 'tracers.same={initial: -3}' --set 'tracers.tiny={sources: [{i: 5, j: 5, rate: 1e-100}]}' \
        --set 'tracers.raised={initial: 35, sources: [{i: 5, j: 5, rate: 1e8}]}'
    sound
    [ "$(finds "concat($(figure none Map)/div, ', ', $(figure same Map)/div)")" = '0 throughout, -3 throughout' ]
    finds "$(figure tiny Map)//text[@class = 'start']/text()" | xargs | grep -E '^(1e-1[0-9]{2} ?){5}$'
    finds "string($(figure raised Map))" | grep 'above 35$'
    says 'stopped before its end'
}
check "even fields, faint plumes and plumes on a background" scales

many() {
    sea
    run out sea.yaml --set output.every=1h --set time.step=1h --set "tracers={$(printf 't%d: {initial: 1, half_life: 1 day}, ' {1..9}) dye: {}}" \
        --set "stations={$(printf 's%d: {i: 1, j: 1}, ' {1..6}) last: {i: 0, j: 0}}"
    sound
    says 'The first 8 of 10 tracers are drawn'
    says '40 of 240 snapshots are drawn'
    says 'snapshot 240 of 240'
    says 'Budget, at 200 of 240 times'
    says 'The 6 highest of 7 stations'
    [ "$(finds "concat(count(//h2), ' ', count(//tr[td[9]]))")" = '10 10' ]
}
check "what is left out is said" many

large() {
    run out gyre --set 'grid.size=[740,500,1]' --set time.step=600 --set output.every=600 --steps 16 --set tracers.age='{initial: {idealised: temperature}}'
    sound
    says '14 of 16 snapshots are drawn'
    [ "$(sketch "$(figure dye Map)" | awk '{ print length($1), NF, /#/ }')" = '360 240 1' ]
    [ "$(stat -c %s out/report.html)" -lt 500000 ]
}
check "a large grid gives a small page, and keeps a point source" large

continued() {
    sea
    run out "${daily[@]}" --set time.duration='1 day'
    run out "${daily[@]}" --restart out/restart.nc --set tracers.late.initial=2
    sound
    says '2000-01-02 00:00:00, snapshot 1 of 3'
    [ "$(sketch "$(figure late Map)" 1), $(sketch "$(figure late Map)")" = 'LLLL LLLL LLLL, .... .... ...L' ]
    rm out/zonal.nc
    run out "${daily[@]}" --restart out/restart.nc --set tracers.late.initial=2 --set time.duration='4 days'
    [ "$(finds "string($(figure dye 'Zonal mean')/svg/g/image[last()]/@data-from)")" = 3 ]
}
check "a continued run shows its whole history" continued

fails() {
    sea
    run out "${daily[@]}"
    mkdir out/report.html.partial
    exits 1 'all results but the report are written: cannot write out/report.html' run out sea.yaml
    rmdir out/report.html.partial
    holds out '.finished and .date == "2000-01-11 00:00:00"'
    [ ! -e out/report.html ]
    touch out/report.html
    exits 1 'too large for single precision' run out sea.yaml --set tracers.dye.initial=1e100
    [ ! -e out/report.html ]
}
check "a failure keeps the results, and leaves no earlier report" fails

kinds() {
    run out global --set 'grid.size=[26,20,3]' --steps 2
    sound
    [ "$(finds "string($(figure dye Map)//use/@href)")" = '#graticule' ]
    finds "string(//g[@id = 'graticule'])" | grep 60°N

    run out williamson2 --set 'grid.size=[16,8,2]' --steps 2
    sound
    agree 1e-3 "$(range_of "$(figure Layers 'Thickness in layer 2')")" "$(values tracers.nc h | tail -n 128 | extremes)"

    run out plume --set 'grid.size=[12,12,4]' --set grid.box.top=3km --set 'grid.box.hills=[{x: 0, height: 1500, width: 10 km}]' --set tracers.plume.exact=false --steps 2
    sound
    sketch "$(figure plume Section)" | awk '{ exit !($1 !~ /L/ && $120 ~ /^\.+L+\.+$/) }'
}
check "curved grids, layers, and terrain" kinds

other_commands() {
    sea
    ncgen -o basins.nc <<<'netcdf basins { dimensions: x = 4, y = 3 ; variables: int atlmsk(y, x) ; data: atlmsk = 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0 ; }'
    command=diagnose run out --mesh sea.nc --basins basins.nc sea.nc
    sound
    agree 1e-3 "$(range_of "$(figure Circulation Overturning)")" "$(jq '.overturning_min_sv, .overturning_max_sv' out/summary.json)"
    agree 1e-3 "$(range_of "$(figure Circulation 'Overturning: atlantic')")" "$(values zonal.nc overturning_atlantic | extremes)"

    tileflow solve --example poisson --size 32x16 --out out --overwrite
    sound
    agree 1e-3 "$(finds "//tr[th = '0']/td/text()")" "$(jq '.modes[0][]' out/summary.json)"
}
check "diagnose and solve" other_commands
