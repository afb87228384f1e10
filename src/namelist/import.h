/* The case that NEMO's namelists describe. */
#ifndef TF_NAMELIST_IMPORT_H
#define TF_NAMELIST_IMPORT_H

#include "namelist/draft.h"

struct tf_import {
    struct tf_lines text;  /* the case file */
    struct tf_lines notes; /* what it lacks, which its comments say too */
};

/* Later files override earlier ones, but any namelist_ref comes first. */
int tf_import_namelists(struct tf_import *import, struct tf_pool *pool, char *const paths[],
                        int count, struct tf_error *err);

#endif
