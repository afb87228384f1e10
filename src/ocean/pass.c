#include "ocean/pass.h"

struct tf_sea tf_pass_sea(const struct tf_pass *pass)
{
    const struct tf_transport *transport = pass->ocean->transport;
    return (struct tf_sea){tf_flow_step(&pass->flow, pass->dt, transport->method, transport->count),
                           tf_grid_has_open_side(transport->q.tiling->grid),
                           pass->ocean->physics->partial_cells};
}

const struct tf_field *tf_pass_passages(const struct tf_pass *pass)
{
    return pass->trial ? &pass->ocean->passing : &pass->ocean->passed;
}

struct tf_accounts tf_pass_audit(const struct tf_pass *pass, enum tf_process process, int kinds)
{
    const struct tf_transport *transport = pass->ocean->transport;
    const bool trending = !pass->trial && transport->trends.blocks;
    return (struct tf_accounts){pass->trial ? 1 : pass->dt,
                                tf_pass_passages(pass)->blocks ? kinds : 0, TF_UNPOSTED,
                                trending ? transport->trends.components / transport->count : 0,
                                pass->ocean->trends[process]};
}

struct tf_accounts tf_pass_post(struct tf_pass *pass, enum tf_process process, int kinds)
{
    struct tf_accounts accounts = tf_pass_audit(pass, process, kinds);
    accounts.posting = pass->posted ? TF_POSTED : TF_POSTED_FIRST;
    pass->posted = true;
    return accounts;
}

struct tf_accounts tf_pass_add(struct tf_pass *pass, enum tf_process process, int kinds)
{
    if (!pass->posted)
        tf_transport_clear(pass->ocean->transport, &pass->ocean->transport->losses);
    pass->posted = true;
    return tf_pass_post(pass, process, kinds);
}

void tf_pass_control(const struct tf_pass *pass, const char *kernel, const struct tf_field *field)
{
    const struct tf_control control = pass->ocean->control;
    for (int c = 0; control.take && !pass->trial && c < field->components; c++)
        control.take(control.context, pass->number, kernel, field->name, c,
                     tf_field_checksum(field, c));
}

void tf_pass_submit(const struct tf_pass *pass, enum tf_kernel_id kernel, struct tf_work work,
                    const void *args, const struct tf_field *const fields[])
{
    tf_submit_everywhere(kernel, work, args, fields);
    for (int n = 0; n < TF_MAX_BUFFERS; n++)
        if (fields[n] && fields[n] != &pass->ocean->transport->ledger &&
            tf_kernel_writes(kernel, n))
            tf_pass_control(pass, tf_kernel_name(kernel), fields[n]);
}
