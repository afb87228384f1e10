#include "flow/stored.h"

#include "io/gridded.h"
#include "io/times.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define SEA_WATER_DENSITY 1026.0 /* NEMO's rho0 [kg/m3] */
#define SAME_TIME 0.01           /* of the shortest interval; times are often single precision */

/* How to know a variable. Earlier names win: the effective transports carry the eddies too. */
static const struct role {
    const char *key;
    size_t given;
    const char *what, *names, *standard_names, *units;
    enum tf_point point;
    enum tf_sign sign;
} roles[TF_ROLES] = {
#define KEY(name) #name, offsetof(struct tf_case_variables, name)
    [TF_ROLE_U] = {KEY(u), "flow along x", "uocetr_eff uoce uo vozocrtx un umo uocetr U u",
                   "ocean_volume_x_transport sea_water_x_velocity ocean_mass_x_transport", "m s-1",
                   TF_U},
    [TF_ROLE_V] = {KEY(v), "flow along y", "vocetr_eff voce vo vomecrty vn vmo vocetr V v",
                   "ocean_volume_y_transport sea_water_y_velocity ocean_mass_y_transport", "m s-1",
                   TF_V},
    [TF_ROLE_W] = {KEY(w), "vertical flow", "", "", NULL, TF_W},
    [TF_ROLE_E3U] = {KEY(e3u), "thickness", "e3u", "", "m", TF_U, TF_POSITIVE},
    [TF_ROLE_E3V] = {KEY(e3v), "thickness", "e3v", "", "m", TF_V, TF_POSITIVE},
    [TF_ROLE_KZ] = {KEY(kz), "vertical diffusivity", "avt votkeavt difvho avs voddmavs difvso",
                    "ocean_vertical_heat_diffusivity ocean_vertical_tracer_diffusivity "
                    "ocean_vertical_eddy_diffusivity",
                    "m2 s-1", TF_W, TF_NOT_NEGATIVE},
    [TF_ROLE_KU] = {KEY(ku), "lateral diffusivity", "ahtu_3d ahtu ahtu_2d", "", "m2 s-1", TF_U,
                    TF_NOT_NEGATIVE},
    [TF_ROLE_KV] = {KEY(kv), "lateral diffusivity", "ahtv_3d ahtv ahtv_2d", "", "m2 s-1", TF_V,
                    TF_NOT_NEGATIVE},
    [TF_ROLE_E3T] = {KEY(e3t), "thickness", "e3t thkcello", "", "m", TF_T, TF_POSITIVE},
    [TF_ROLE_TEMPERATURE] = {KEY(temperature), "temperature",
                             "toce thetao votemper bigthetao toce_con thetao_con tn",
                             "sea_water_potential_temperature sea_water_conservative_temperature",
                             "degC", TF_T},
    [TF_ROLE_SALINITY] =
        {KEY(salinity), "salinity", "soce so vosaline soce_abs so_abs sn",
         "sea_water_practical_salinity sea_water_absolute_salinity sea_water_salinity", NULL, TF_T},
#undef KEY
};

struct entry {
    struct tf_gridded gridded;
    bool velocity, dated;
    double time, begin, end;
};

/* One variable's records, through all the files. */
struct sequence {
    struct entry *entries;
    int count;
};

struct tf_stored {
    const struct tf_grid *grid;
    const struct tf_case *c;
    struct tf_catalog files;
    struct sequence sequences[TF_ROLES];
    const struct tf_variable *dated; /* the first variable with a calendar */
    enum tf_calendar calendar;
};

static bool among(const char *words, const char *word)
{
    const size_t length = strlen(word);
    for (const char *found = words; length && (found = strstr(found, word)); found++)
        if ((found == words || found[-1] == ' ') && (found[length] == ' ' || !found[length]))
            return true;
    return false;
}

/* Surface and bottom values share their standard names with the 3-D fields, so those must be 3-D.
 */
static const char *recognise(const struct tf_catalog *files, const struct role *role)
{
    const struct tf_variable *named = tf_catalog_find(files, role->names);
    for (int d = 0; d < files->count && !named; d++)
        for (int n = 0; n < files->datasets[d]->variable_count && !named; n++) {
            const struct tf_variable *v = &files->datasets[d]->variables[n];
            if (v->nz && among(role->standard_names, v->standard_name))
                named = v;
        }
    return named ? named->name : NULL;
}

static int read_flow_units(const struct tf_variable *v, struct entry *entry, struct tf_error *err)
{
    struct tf_conversion *conversion = &entry->gridded.conversion;
    entry->velocity = tf_units_convert(v->units, "m s-1", 0, conversion);
    if (entry->velocity || tf_units_convert(v->units, "m3 s-1", 0, conversion))
        return TF_OK;
    if (tf_units_convert(v->units, "kg s-1", 0, conversion)) {
        conversion->scale /= SEA_WATER_DENSITY;
        return TF_OK;
    }
    entry->velocity = among("uoce uo vozocrtx un voce vo vomecrty vn", v->name);
    if (!*v->units && (entry->velocity || strstr(v->name, "ocetr")))
        return TF_OK;
    return tf_fail(err, TF_EINPUT,
                   "%s: the units '%s' of '%s' are neither a velocity nor a transport; set its "
                   "'units' attribute to m/s or m3/s",
                   v->dataset->path, v->units, v->name);
}

static int read_units(enum tf_role role, const struct tf_variable *v, struct entry *entry,
                      struct tf_error *err)
{
    if (role == TF_ROLE_U || role == TF_ROLE_V)
        return read_flow_units(v, entry, err);
    const char *wanted = roles[role].units;
    if (!wanted || !*v->units ||
        tf_units_convert(v->units, wanted, 0, &entry->gridded.conversion) ||
        (role == TF_ROLE_TEMPERATURE && strchr(v->units, 'C')))
        return TF_OK;
    return tf_fail(err, TF_EINPUT,
                   "%s: the %s '%s' has the units '%s', not %s; correct its 'units' attribute%s",
                   v->dataset->path, roles[role].what, v->name, v->units, wanted,
                   role == TF_ROLE_KZ                         ? ", or set diffusion.vertical"
                   : role == TF_ROLE_KU || role == TF_ROLE_KV ? ", or set diffusion.lateral"
                                                              : "");
}

static int add_records(struct tf_stored *s, struct tf_pool *pool, enum tf_role role,
                       const struct tf_variable *v, struct tf_error *err)
{
    struct entry entry = {{v, 0, roles[role].point, roles[role].sign}};
    struct tf_times times;
    TF_TRY(tf_gridded_check(v, s->grid, err));
    if (!v->nz && s->grid->nz > 1 && role != TF_ROLE_KU && role != TF_ROLE_KV)
        return tf_fail(
            err, TF_EINPUT,
            "%s: '%s' has no levels, but the mesh has %d; name a 3-D field in flow.variables.%s",
            v->dataset->path, v->name, s->grid->nz, roles[role].key);
    TF_TRY(read_units(role, v, &entry, err));
    TF_TRY(tf_variable_times(v, pool, &times, err));
    if (times.known && !s->dated) {
        s->dated = v;
        s->calendar = times.calendar;
    }
    if (times.known && !tf_calendars_agree(times.calendar, s->calendar))
        return tf_fail(err, TF_EINPUT,
                       "%s is in the %s calendar, but %s in the %s; use the files of one run",
                       v->dataset->path, tf_calendar_name(times.calendar), s->dated->dataset->path,
                       tf_calendar_name(s->calendar));
    for (int record = 0; record < v->records; record++) {
        entry.gridded.record = record;
        entry.dated = times.known;
        if (times.known) {
            entry.time = times.times[record];
            entry.begin = times.begins[record];
            entry.end = times.ends[record];
        }
        if (times.known && record > 0 && entry.time <= times.times[record - 1])
            return tf_fail(
                err, TF_EINPUT,
                "%s: record %d of '%s' is not later than the one before; sort the file by time",
                v->dataset->path, record, v->name);
        TF_APPEND(pool, s->sequences[role].entries, s->sequences[role].count, entry);
    }
    return TF_OK;
}

static int by_time(const void *a, const void *b)
{
    const double first = ((const struct entry *)a)->time, second = ((const struct entry *)b)->time;
    return (first > second) - (first < second);
}

static const char *path_of(const struct entry *entry)
{
    return entry->gridded.variable->dataset->path;
}

/* Means that overlap come from two outputs, such as monthly and yearly ones. A gap among means that
 * otherwise follow each other is a missing file. */
static int check_bounds(const struct tf_stored *s, const struct sequence *sequence,
                        struct tf_pool *pool, struct tf_error *err)
{
    const struct entry *gap = NULL;
    bool joined = false;
    for (const struct entry *e = sequence->entries + 1; e < sequence->entries + sequence->count;
         e++) {
        const double slack = SAME_TIME * (e->time - e[-1].time), space = e->begin - e[-1].end;
        if (space < -slack)
            return tf_fail(err, TF_EINPUT,
                           "%s and %s hold means of '%s' that overlap at %s; give the files of one "
                           "output frequency",
                           path_of(e - 1), path_of(e), e->gridded.variable->name,
                           tf_date_text(pool, s->calendar, e->begin));
        joined |= space <= slack;
        gap = space > slack && !gap ? e : gap;
    }
    if (gap && joined)
        return tf_fail(err, TF_EINPUT,
                       "no file has '%s' from %s to %s, between %s and %s; add the missing file",
                       gap->gridded.variable->name, tf_date_text(pool, s->calendar, gap[-1].end),
                       tf_date_text(pool, s->calendar, gap->begin), path_of(gap - 1), path_of(gap));
    return TF_OK;
}

static int put_in_order(const struct tf_stored *s, struct sequence *sequence, struct tf_pool *pool,
                        struct tf_error *err)
{
    if (sequence->count < 2)
        return TF_OK;
    qsort(sequence->entries, sequence->count, sizeof *sequence->entries, by_time);
    for (const struct entry *e = sequence->entries; e < sequence->entries + sequence->count; e++) {
        if (!e->dated)
            return tf_fail(
                err, TF_EINPUT,
                "%s: '%s' has several records but no times; add a time variable with units "
                "such as 'days since 2000-01-01', or give one record",
                path_of(e), e->gridded.variable->name);
        if (e > sequence->entries && e->time == e[-1].time)
            return tf_fail(err, TF_EINPUT,
                           "%s and %s both hold '%s' at %s; leave one out of flow.files",
                           path_of(e - 1), path_of(e), e->gridded.variable->name,
                           tf_date_text(pool, s->calendar, e->time));
    }
    return check_bounds(s, sequence, pool, err);
}

static int gather(struct tf_stored *s, struct tf_pool *pool, enum tf_role role,
                  struct tf_error *err)
{
    const char *given =
        *(const char *const *)((const char *)&s->c->flow.variables + roles[role].given);
    const char *name = given ? given : recognise(&s->files, &roles[role]);
    const char *key = tf_format(pool, "flow.variables.%s", roles[role].key);
    bool found = false;
    for (int n = 0; n < s->files.count && name; n++) {
        const struct tf_variable *variable = tf_dataset_find(s->files.datasets[n], name);
        found |= variable != NULL;
        if (variable && role != TF_ROLE_W)
            TF_TRY(add_records(s, pool, role, variable, err));
    }
    if (given && !found)
        return tf_case_fail(s->c, err, key,
                            "no variable '%s' in %s; 'ncdump -h' lists a file's variables", given,
                            tf_catalog_describe(&s->files, pool));
    if (!found && role <= TF_ROLE_V)
        return tf_case_fail(s->c, err, "flow.files",
                            "no %s (%s) in %s; add NEMO's grid_%c file, or name the variable in %s",
                            roles[role].what, roles[role].names,
                            tf_catalog_describe(&s->files, pool), "UV"[role], key);
    return put_in_order(s, &s->sequences[role], pool, err);
}

/* Every variable has the times of the flow along x, unless it is one record without a time. */
static int match_times(const struct tf_stored *s, enum tf_role role, struct tf_pool *pool,
                       struct tf_error *err)
{
    const struct sequence *u = &s->sequences[TF_ROLE_U], *other = &s->sequences[role];
    if (other->count == 0 || (other->count == 1 && (!other->entries->dated || !u->entries->dated)))
        return TF_OK;
    double interval = u->count > 1 ? INFINITY : TF_DAY / SAME_TIME;
    for (int n = 1; n < u->count; n++)
        interval = fmin(interval, u->entries[n].time - u->entries[n - 1].time);
    int n = 0;
    while (n < u->count && n < other->count &&
           fabs(u->entries[n].time - other->entries[n].time) <= SAME_TIME * interval)
        n++;
    if (n == u->count && n == other->count)
        return TF_OK;
    const bool u_alone =
        n == other->count || (n < u->count && u->entries[n].time < other->entries[n].time);
    const struct entry *alone = u_alone ? &u->entries[n] : &other->entries[n];
    return tf_fail(
        err, TF_EINPUT,
        "%s has '%s' at %s, but no file has '%s' then; give every variable at the same times",
        path_of(alone), alone->gridded.variable->name, tf_date_text(pool, s->calendar, alone->time),
        (u_alone ? other : u)->entries->gridded.variable->name);
}

bool tf_stored_has(const struct tf_stored *stored, enum tf_role role)
{
    return stored->sequences[role].count > 0;
}

static const struct entry *entry_at(const struct tf_stored *s, enum tf_role role, int record)
{
    return &s->sequences[role].entries[s->sequences[role].count > 1 ? record : 0];
}

int tf_stored_layers(const struct tf_stored *stored, enum tf_role role, int record,
                     struct tf_pool *pool, struct tf_layers *layers, struct tf_error *err)
{
    const struct tf_gridded gridded = entry_at(stored, role, record)->gridded;
    tf_pool_defer(pool, tf_dataset_close, gridded.variable->dataset);
    return tf_gridded_layers(layers, pool, stored->grid, gridded, err);
}

static int open_record(const void *self, int record, struct tf_pool *pool,
                       struct tf_flow_record *out, struct tf_error *err)
{
    const struct tf_stored *s = self;
    *out = (struct tf_flow_record){0};
    struct tf_layers *const layers[] = {
        [TF_ROLE_U] = &out->transports[0],  [TF_ROLE_V] = &out->transports[1],
        [TF_ROLE_E3U] = &out->thickness[0], [TF_ROLE_E3V] = &out->thickness[1],
        [TF_ROLE_KZ] = &out->vertical,      [TF_ROLE_KU] = &out->lateral[0],
        [TF_ROLE_KV] = &out->lateral[1]};
    for (int role = 0; role < TF_COUNT(layers); role++)
        if (tf_stored_has(s, role))
            TF_TRY(tf_stored_layers(s, role, record, pool, layers[role], err));
    for (int axis = 0; axis < 2; axis++)
        out->velocities[axis] = entry_at(s, TF_ROLE_U + axis, record)->velocity;
    return TF_OK;
}

static bool wanted(const struct tf_stored *s, enum tf_role role, bool hydrography)
{
    if (role == TF_ROLE_E3U || role == TF_ROLE_E3V)
        return s->sequences[TF_ROLE_U + role - TF_ROLE_E3U].entries->velocity;
    if (role == TF_ROLE_KZ)
        return !hydrography && isnan(s->c->diffusion.vertical);
    if (role == TF_ROLE_KU || role == TF_ROLE_KV)
        return !hydrography && isnan(s->c->diffusion.lateral);
    return role < TF_ROLE_E3T || hydrography;
}

static void describe(const struct tf_stored *s, struct tf_flow_source *source, struct tf_pool *pool)
{
    const struct sequence *u = &s->sequences[TF_ROLE_U];
    double *times = TF_NEW(pool, double, u->count);
    for (int n = 0; n < u->count; n++)
        times[n] = u->entries[n].time;
    *source =
        (struct tf_flow_source){.records = u->count,
                                .dated = u->entries->dated,
                                .calendar = s->calendar,
                                .times = times,
                                .begin = fmin(u->entries->begin, times[0]),
                                .end = fmax(u->entries[u->count - 1].end, times[u->count - 1]),
                                .bounded = u->entries->end > u->entries->begin,
                                .has_lateral = tf_stored_has(s, TF_ROLE_KU),
                                .has_vertical = tf_stored_has(s, TF_ROLE_KZ),
                                .lateral_rank = TF_MAP,
                                .vertical_rank = TF_VOLUME,
                                .description = u->entries->velocity ? "velocities:" : "transports:",
                                .open = open_record,
                                .self = s};
    for (int role = 0; role < TF_ROLES; role++) {
        for (int n = 0; n < s->sequences[role].count; n++)
            if ((role == TF_ROLE_KU || role == TF_ROLE_KV) &&
                s->sequences[role].entries[n].gridded.variable->nz)
                source->lateral_rank = TF_VOLUME;
        if (tf_stored_has(s, role))
            source->description = tf_format(pool, "%s %s=%s", source->description, roles[role].key,
                                            entry_at(s, role, 0)->gridded.variable->name);
    }
}

int tf_stored_open(struct tf_stored **stored, struct tf_flow_source *source, struct tf_pool *pool,
                   const struct tf_grid *grid, const struct tf_case *c, bool hydrography,
                   struct tf_error *err)
{
    struct tf_stored *s = *stored = TF_NEW(pool, struct tf_stored, 1);
    *s = (struct tf_stored){grid, c};
    TF_TRY(tf_catalog_read(&s->files, pool, c->flow.files, err));
    for (int role = 0; role < TF_ROLES; role++)
        if (wanted(s, role, hydrography)) {
            TF_TRY(gather(s, pool, role, err));
            TF_TRY(match_times(s, role, pool, err));
        }
    if (tf_stored_has(s, TF_ROLE_KU) != tf_stored_has(s, TF_ROLE_KV))
        return tf_case_fail(c, err, "flow.files",
                            "the lateral diffusivity is there for one direction only; name both "
                            "flow.variables.ku and kv, or set diffusion.lateral");
    describe(s, source, pool);
    return TF_OK;
}
