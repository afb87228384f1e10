/* The parts that a stored flow's variables play, and how to know each by its name and units. */
#ifndef TF_FLOW_ROLES_H
#define TF_FLOW_ROLES_H

#include "case/case.h"
#include "io/gridded.h"

enum tf_role {
    TF_ROLE_U,
    TF_ROLE_V,
    TF_ROLE_W,
    TF_ROLE_E3U,
    TF_ROLE_E3V,
    TF_ROLE_KZ,
    TF_ROLE_KU,
    TF_ROLE_KV,
    TF_ROLE_E3T,
    TF_ROLE_TEMPERATURE,
    TF_ROLE_SALINITY,
    TF_ROLE_GROUND,
    TF_ROLES
};

/* The lists are of words, of which earlier ones win. */
struct tf_role_marks {
    const char *key; /* in flow.variables */
    size_t given;
    const char *what, *units;
    enum tf_point point; /* on a mesh */
    enum tf_sign sign;
    const char *names, *standard_names; /* on a mesh */
    const char *geographic_names, *geographic_standard_names,
        *long_names; /* or NULL for the same */
};
extern const struct tf_role_marks tf_roles[TF_ROLES];

/* The name that the case gives a role's variable, or NULL. */
const char *tf_role_given(const struct tf_case *c, enum tf_role role);

/* The variable that the files have for it, or NULL. */
const struct tf_variable *tf_role_recognise(const struct tf_catalog *files, enum tf_role role,
                                            bool geographic);

/* How to turn a variable into the role's units. A flow may be a transport instead of a `velocity`,
 * and a vertical one a change of pressure. */
int tf_role_units(const struct tf_case *c, enum tf_role role, const struct tf_variable *variable,
                  bool geographic, struct tf_conversion *conversion, bool *velocity,
                  struct tf_error *err);

#endif
