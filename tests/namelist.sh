# import-namelist, and the case's key `tile`.
# shellcheck source=tests/support.sh
. "$(dirname "$0")/support.sh"

# imports FILE...: leaves case.yaml, which must load; its keys as "a.b=value" in keys; and notes.
imports() {
    tileflow import-namelist "$@" >case.yaml 2>notes
    awk '/^ *[a-z]/ {
        sub(/ +# [^"]*$/, ""); depth = (match($0, /[a-z]/) - 1) / 2; colon = index($0, ":")
        path[depth] = (depth ? path[depth - 1] "." : "") substr($0, RSTART, colon - RSTART)
        if (colon < length($0)) print path[depth] "=" substr($0, colon + 2) }' case.yaml >keys
    cat case.yaml
    exits 2 'flow: give either' tileflow check case.yaml
}

# cfg LINE...: imports them as a lone namelist_cfg.
cfg() { printf '%s\n' "$@" >namelist_cfg && imports namelist_cfg; }

has() { for key; do grep -Fx -e "$key" keys; done; }
lacks() { [ "$(grep -cE -e "$1" "${2:-keys}")" = 0 ]; }

# In the case and on stderr alike.
lists() {
    for name; do
        sed -n '/^# Not carried over/,$p' case.yaml | grep -E "^#   $name"
        sed -n '/^Not carried over/,$p' notes | grep -E "^  $name"
    done
}

cat >namelist_ref <<'END'
&namrun nn_it000 = 1, nn_itend = 100, nn_date0 = 010101, nn_leapy = 0, nn_write = 0, nn_stock = -1 /
&namdom rn_Dt = 600. /
&namcfg ln_read_cfg = .false., cn_domcfg = "domain_cfg" /
&namtile ln_tile = .false., nn_ltile_i = 99999, nn_ltile_j = 2 /
&namtra_adv ln_traadv_fct = .true., ln_traadv_mus = .false. /
&namtra_ldf ln_traldf_lap = .false., ln_traldf_lev = .true., rn_Ud = 0.02, rn_Ld = 1.e4 /
END

runs() {
    sea
    cat >namelist_cfg <<'END'
&namrun nn_it000 = 11, nn_itend = 16, nn_write = 3, nn_stock = 6, nn_date0 = 20000228, nn_time0 = 0630, nn_leapy = 1 /
&namdom rn_Dt = 1800. /
&namcfg ln_read_cfg = .true., cn_domcfg = 'sea' /
&namtile ln_tile = .true. /
&namtra_adv ln_traadv_fct = .false., ln_traadv_mus = .true. /
&namtra_ldf ln_traldf_lap = .true. /
END
    imports namelist_cfg namelist_ref
    has 'time.start="2000-02-28 06:30"' time.calendar=standard 'output.every=5400 s' 'restart.every=3 h'
    lacks 'reference defaults' notes
    grep '^  flow.files: ' notes
    run out case.yaml --set flow.files=sea.nc
    holds out '.steps == 6 and .tiles == 2 and (.tracers | keys) == ["salinity", "temperature"]
        and .case.advection == "muscl" and .case.diffusion.lateral == 100'
}
check "a cfg over its ref, in any order, runs once it has a flow" runs

tiles() {
    sea
    tileflow check sea.yaml --set tile=2x1 | grep -E '^tiles +6 '
    tileflow check sea.yaml --set tile=2x1 --tile off | grep -E '^tiles +1 '
    exits 2 "tile: '2by1' is not a size" tileflow check sea.yaml --set tile=2by1
    imports namelist_ref
    lacks '^tile'
    cfg '&namtile ln_tile = F /'
    has 'tile="off"'
}
check "the key tile, and --tile over it" tiles

as_people_write() {
    {
        printf '\xef\xbb\xbf! r\xe9glages d\x27\xe9t\xe9\n'
        sed 's/$/\r/; s/  /\t/' <<'END'
$Id: namelist 12 $
Free text: T & S, don't / mind
&NAMRUN  ! it's "the" run /
  cn_exp = 'it''s/a!b', NN_IT000=1 nn_itend
    = 48, nn_stocklist = 3*0, 2*, 5,
    6 nn_stocklist( 2 ) = 1, nn_leapy = 1*30 nn_write = ,
&END
$namdom rn_Dt = 1., rn_Dt = 3.6D3$end
&namctl sn_cfctl%l_runstat = .TRUE., sn_cfctl % procmin = 0 /
&namtra_eiv
/ &namtra_adv ln_traadv_CEN=T,nn_cen_h=+2,ln_traadv_fct=false/
&namtra_ldf ln_traldf_lap = .T. ln_traldf_iso = true, ln_traldf_msc = .t,
  rn_Ud = 1._wp rn_Ld = 1.e3, rn_slpmax = .5d-2 /
  ln_traldf_blp = .true.
&namtra_adv ln_traadv_ubs = T /
END
    } >written
    imports written
    has 'time.step=1 h' 'time.duration=2 days' time.calendar=360_day advection=cen2 vertical_advection=fourth \
        diffusion.lateral=500 diffusion.direction=isoneutral diffusion.stabilise=true diffusion.steepest=0.005
    grep -F "\"it's/a!b*_grid_?.nc\"" case.yaml
    lists '&namtra_adv \(written:16\): NEMO reads only the first' 'ln_traldf_blp \(written:15\): it is outside'
    grep 'reference defaults of NEMO 4 and 5' case.yaml notes
}
check "namelists as people write them" as_people_write

physics() {
    cfg '&nameos ln_SEOS = T, rn_a0 = 0.2, rn_nu = 0. /' '&namtra_adv ln_traadv_fct = T, nn_fct_h = 4 /' \
        '&namtra_ldf ln_traldf_lap = T, ln_traldf_triad = T, ln_botmix_triad = T, nn_aht_ijk_t = 20, rn_Ld = 0 /' \
        '&namtra_eiv ln_ldfeiv = T, rn_Ue = 0.03 /' '&namtra_mle ln_mle = T, nn_mle = 0, nn_mld_uv = 1, rn_time = 86400 /' \
        '&namsbc ln_traqsr = T /' '&namtra_qsr ln_qsr_2bd = T, rn_si1 = 17. /' \
        '&nambbl ln_trabbl = T, nn_bbl_adv = 2, rn_gambbl = 20 /' '&namzdf ln_zdfcst = T, rn_avt0 = 1e-4, ln_zdfnpc = T /'
    has seawater.{equation=simplified,simplified.{a0=0.2,b0=0.76554,nu=0}} advection=fct4 vertical_advection=second \
        diffusion.{lateral=500,width=100000,direction=triads,switched=true,along_floor=true,vertical=0.0001} \
        eddies.{diffusivity=3000,mixed_layer.{form=local,front_width=5000,'time_scale=1 day'}} surface.blue_depth=17 \
        bottom_layer.{diffusivity=1000,advection=density,gamma=20} convection=adjust
    lacks 'partial_cells|eddies.width'
    lacks 'Not carried' notes
}
check "the physics of NEMO 5" physics

not_carried() {
    cfg '&namdom rn_rdt = 900 /' '&namtra_adv ln_traadv_mus = T, ln_mus_ups = T, nn_fct_hh = 4 /' \
        '&namtra_ldf ln_traldf_blp = T, ln_traldf_iso = T, nn_aht_ijk_t = 30, rn_Ud = 0.012, rn_Ld = 1e4 /' \
        '&namtra_eiv ln_ldfeiv = T, nn_aei_ijk_t = 21 /' '&namtra_mle nn_conv = 1 /' '&namsbc ln_traqsr = T /' \
        '&namtra_qsr ln_qsr_rgb = T /' '&nambbc ln_trabbc = T /' '&namzdf ln_zdftke = T, ln_zdfevd = T, ln_zdfddm = T, rn_avt0 = 1e-5 /'
    has 'time.step=900 s' diffusion.{lateral=0,bilaplacian=1000000000,width=10000,partial_cells=interpolate}
    lacks 'direction|eddies|vertical'
    lists ln_mus_ups 'nn_fct_hh = 4 \(namelist_cfg:2\): not a known' ln_traldf_iso nn_aht_ijk_t nn_aei_ijk_t ln_qsr_rgb \
        ln_trabbc ln_zdftke ln_zdfevd ln_zdfddm
    lacks nn_conv notes
}
check "NEMO 4.0, and what is not carried over" not_carried

old_names() {
    cfg '&nameos nn_eos = 0 /' '&namtra_ldf rn_aht_0 = 300., rn_aeiv_0 = 200. /'
    has 'time.step=5760 s' seawater.equation=eos80 advection=fct2 diffusion.{lateral=300,direction=isoneutral} eddies.mixed_layer.form=fixed
    lists 'rn_aeiv_0.*key_traldf_eiv' "ln_zdfevd = T \(NEMO's default\)"
    grep 'defaults of NEMO 3.6' notes
    cfg '&namtra_adv ln_traadv_tvd = F, ln_traadv_muscl = T /' '&namtra_adv_mle ln_mle = F /' \
        '&namtra_ldf ln_traldf_lap = F, ln_traldf_bilap = T, ln_traldf_iso = F, ln_traldf_level = T, rn_aht_0 = -1.e11 /'
    has advection=muscl diffusion.bilaplacian=100000000000
    lacks eddies
    cfg '&namtra_ldf ln_traldf_grif = T /'
    has diffusion.direction=triads eddies.diffusivity=2000
    lacks switched
}
check "NEMO 3.6 and its defaults" old_names

fields() {
    mkdir -p 'exp #1/in'
    cat >'exp #1/namelist_cfg' <<'END'
&namrun nn_date0 = 19900315 /
&namtsd ln_tsd_init = T, cn_dir = './in/'
  sn_tem = 'é: "T"\', -1., 'votemper', .true., .true., 'yearly', '', '', ''
  sn_sal = 'S', 24, , F, F, 'monthly'
  sn_tem%clvar = 'null' /
&namtra_dmp ln_tradmp = T, nn_zdmp = 2 /
END
    imports 'exp #1/namelist_cfg'
    has 'tracers.salinity.initial={idealised: salinity}'
    lacks restore
    grep 'tracers.salinity.initial: exp #1/in/S_y1990m03.nc was not found' notes
    touch 'exp #1/'{resto.nc,in/{'é: "T"\.nc',S_y1990m03.nc}}
    imports 'exp #1/namelist_cfg'
    has 'tracers.temperature.initial={file: "exp #1/in/é: \"T\"\\.nc", variable: "null", record: 2}' \
        'tracers.salinity.initial={file: "exp #1/in/S_y1990m03.nc", variable: "vosaline", record: 14}' \
        tracers.salinity.restore.{where=deep,'rate={file: "exp #1/resto.nc", variable: "resto"}'} \
        'tracers.salinity.restore.target={file: "exp #1/in/S_y????m??.nc", variable: "vosaline"}'
    cfg $'&namcfg cn_domcfg = "m\xe9r" /' "&namtsd ln_tsd_init = T, sn_tem%wname = 'weights' /"
    grep 'grid.mesh: m?r.nc needs a name in UTF-8' notes
    lists 'sn_tem.*without weights'
}
check "initial fields and restoring, under awkward names" fields

# refused PATTERN TEXT: with printf's escapes.
refused() {
    printf '%b\n' "$2" >bad
    exits 2 "^tileflow: $1" tileflow import-namelist bad namelist_ref >printed
    cmp printed message # which exits repeats; no case comes with it
}
check "an open group" refused 'bad:2: &namrun is not closed.*line 4' '\n&namrun\nnn_it000 = 1\n&namdom /'
check "a file cut short" refused 'bad:1: &namrun is not closed.*file ends' '&namrun nn_it000 ='
check "an open string" refused 'bad:2: a string is not closed' '&namrun\ncn_exp = "a\ncn_other = "b"\n/'
check "a placeholder" refused 'bad:1: nn_itend = .END_STEP: not a number' '&namrun nn_itend = \x24END_STEP /'
check "a fraction" refused "bad:1: rn_Dt: a '/' within" '&namdom rn_Dt = 86400/24 /'
check "a decimal comma" refused "bad:1: rn_Dt = 1: it takes one value, but '5'" '&namdom rn_Dt = 1,5 /'
check "half a step" refused 'bad:1: nn_itend = 2.5: not a whole' '&namrun nn_itend = 2.5 /'
check "a switch as a number" refused 'bad:1: ln_tile = 1: neither true nor false' '&namtile ln_tile = 1 /'
check "no step" refused 'bad:1: rn_rdt = 0.: it must be above 0' '&namdom rn_rdt = 0. /'
check "a run that ends first" refused 'bad:1: nn_itend = 0: the run would go' '&namrun nn_itend = 0 /'
check "no such day" refused 'bad:1: nn_date0 = 20000229: no date in the noleap' '&namrun nn_date0 = 20000229 /'
check "no such order" refused 'bad:1: nn_fct_h = 3: it must be one of 2 4' '&namtra_adv nn_fct_h = 3 /'
check "two schemes" refused 'bad:1: ln_traadv_ubs = T: it excludes ln_traadv_fct.*namelist_ref:5' '&namtra_adv ln_traadv_ubs = T /'
check "a binary file" refused 'bad:1: not a namelist: it is binary' 'CDF\x01\x00'
check "other text" refused 'bad:1: not a namelist: it has no group' 'grid: {mesh: sea.nc}'

unreadable() {
    exits 2 'cannot open absent: No such file' tileflow import-namelist namelist_ref absent
    exits 2 'cannot read \.: Is a directory' tileflow import-namelist .
    truncate -s 5M huge
    exits 2 'huge is past the limit' tileflow import-namelist huge
    echo '&namitd nn_cat = 5 /' >ice
    exits 2 "ice has none of the ocean's groups" tileflow import-namelist ice
}
check "files that cannot be used" unreadable
