/* Which keys have a meaning with which kind of grid and flow. */
#ifndef TF_MODEL_SCOPE_H
#define TF_MODEL_SCOPE_H

#include "case/case.h"

enum tf_scope {
    TF_IN_BOX = 1,
    TF_IN_MESH = 2, /* with a stored flow */
    TF_IN_ATLAS = 4,
    TF_IN_FORMULA = 8 /* an idealised flow, or the dynamics */
};

/* Refuses a key that would have no effect. */
int tf_scope_check(const struct tf_case *c, enum tf_scope scope, struct tf_error *err);

#endif
