/* The command line, from one table of commands and one of options. */
#ifndef TF_CLI_ARGUMENTS_H
#define TF_CLI_ARGUMENTS_H

#include "model/model.h"
#include "sweep/plan.h"

enum tf_command {
    TF_RUN,
    TF_CHECK,
    TF_DIAGNOSE,
    TF_SOLVE,
    TF_SWEEP,
    TF_EXAMPLE,
    TF_IMPORT_NAMELIST,
    TF_INFO,
    TF_HELP,
    TF_VERSION
};

struct tf_arguments {
    enum tf_command command;
    char **operands;
    int operand_count;
    const char **assignments;
    int assignment_count;
    struct tf_paths mesh, basins;
    bool quiet, tile_given;
    struct tf_options options;
    struct tf_plan plan; /* of a sweep */
};

int tf_arguments_parse(struct tf_arguments *arguments, struct tf_pool *pool, int argc, char **argv,
                       struct tf_error *err);

/* Takes the case's `tile`, unless --tile was given. */
int tf_arguments_take_tile(struct tf_arguments *arguments, const struct tf_case *c,
                           struct tf_error *err);

void tf_print_usage(void);

#endif
