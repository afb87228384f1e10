/* The one table of keys, from which reading, checking, defaults and the manual all come. */
#ifndef TF_CASE_KEYS_H
#define TF_CASE_KEYS_H

#include "case/case.h"

enum tf_key_type {
    TF_KEY_TEXT,     /* const char * */
    TF_KEY_FLAG,     /* bool */
    TF_KEY_CHOICE,   /* int: the position among the words of `detail` */
    TF_KEY_INDEX,    /* long, from 0 */
    TF_KEY_SIZE,     /* long[3] */
    TF_KEY_NUMBER,   /* double, in the unit `detail` */
    TF_KEY_POSITIVE, /* the same, and not negative */
    TF_KEY_AMOUNT,   /* struct tf_amount */
    TF_KEY_SPAN,     /* struct tf_span, above 0 */
    TF_KEY_PATHS,    /* struct tf_paths */
    TF_KEY_SECTION,  /* a struct with `keys`; a bare value stands for the key named in `detail` */
    TF_KEY_LIST,     /* a count and an array of such structs */
    TF_KEY_NAMED,    /* the same from a map; each struct starts with its name */
};

/* A table ends with a key without a name. The default "auto" leaves a key unset. */
struct tf_key {
    const char *name;
    enum tf_key_type type;
    size_t offset;
    const char *detail, *preset, *help;
    const struct tf_key *keys;
    size_t item_bytes;
};

extern const struct tf_key tf_case_keys[];

/* "a, b, c" from "a b c". */
const char *tf_choices_text(const char *words, struct tf_pool *pool);

/* Fills the case from its tree. */
int tf_case_bind(struct tf_case *c, struct tf_pool *pool, struct tf_error *err);

#endif
