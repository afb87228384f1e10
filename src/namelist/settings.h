/* NEMO's settings as it would see them: its defaults, under namelist_ref, under the other files.
 * They are asked for by their names in known.c. The first bad value is kept as the failure, and
 * reading goes on with harmless ones, so that a caller checks `status` once, at its end. */
#ifndef TF_NAMELIST_SETTINGS_H
#define TF_NAMELIST_SETTINGS_H

#include "namelist/draft.h"
#include "namelist/parser.h"

enum tf_nemo_version { TF_NEMO_3_6, TF_NEMO_4, TF_NEMO_5 };

struct tf_settings {
    struct tf_pool *pool;
    struct tf_draft *draft;    /* takes what is not carried over */
    struct tf_namelist *files; /* each overrides those before it */
    int file_count;
    struct tf_setting *given;
    int count;
    bool has_reference;
    enum tf_nemo_version version; /* the newest that their names allow */
    int status;
    struct tf_error *err;
};

/* A row such as sn_tem, which describes an input field. */
struct tf_field_row {
    const char *file, *variable, *period, *weights;
    double frequency; /* hours between records; or if negative, months */
    bool interpolated, climatology;
};

int tf_settings_read(struct tf_settings *s, struct tf_draft *draft, char *const paths[], int count,
                     struct tf_error *err);

/* Whether any file gives it; and whether one other than a namelist_ref does. */
bool tf_setting_given(const struct tf_settings *s, const char *name);
bool tf_setting_chosen(const struct tf_settings *s, const char *name);

bool tf_setting_on(struct tf_settings *s, const char *name);
double tf_setting_number(struct tf_settings *s, const char *name);
double tf_setting_size(struct tf_settings *s, const char *name);     /* 0 or more */
double tf_setting_positive(struct tf_settings *s, const char *name); /* above 0 */
const char *tf_setting_text(struct tf_settings *s, const char *name);
struct tf_field_row tf_setting_row(struct tf_settings *s, const char *name);

/* The position of its value in a list such as "0 1 30". */
int tf_setting_among(struct tf_settings *s, const char *name, const char *values);

/* The one switch of a list that is on, or NULL. */
const char *tf_setting_one_of(struct tf_settings *s, const char *names);

/* Its name in the user's version. */
const char *tf_setting_spelling(const struct tf_settings *s, const char *name);

void tf_setting_refuse(struct tf_settings *s, const char *name, const char *why);
void tf_setting_omit(struct tf_settings *s, const char *name, const char *why);

/* Lists what no case can hold, and what is unknown. */
void tf_settings_omit_rest(struct tf_settings *s);

#endif
