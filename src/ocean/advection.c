/* The passes of the schemes from cen2 on; see codelets/advect.h. */
#include "ocean/pass.h"

struct tf_carriage tf_carriage_of(const struct tf_case *c)
{
    static const struct tf_carriage schemes[] = {[TF_CEN2] = {FACE_SECOND, FACE_SECOND},
                                                 [TF_CEN4] = {FACE_FOURTH, FACE_FOURTH},
                                                 [TF_FCT2] = {FACE_SECOND, FACE_SECOND, true, true},
                                                 [TF_FCT4] = {FACE_FOURTH, FACE_FOURTH, true, true},
                                                 [TF_UBS] = {FACE_UBS, FACE_SECOND, false, true},
                                                 [TF_QUICKEST] = {FACE_QUICKEST, FACE_SECOND}};
    struct tf_carriage by = schemes[c->advection];
    if (c->vertical_advection != TF_UNSET)
        by.vertical = FACE_SECOND + c->vertical_advection;
    by.limited_vertical &= by.limited_sideways || by.vertical == FACE_SECOND;
    return by;
}

#define LOW_SHARE 0.25 /* of the step, for find_low */

/* One pass's fields. */
struct carried {
    const struct tf_field *q, *low, *limits, *out, *twin;
};

static void submit(const struct tf_pass *pass, struct advect_args args, int margin,
                   struct carried f)
{
    const struct tf_ocean *o = pass->ocean;
    TF_SUBMIT_FLUXES(advect, margin, &args, .base = &o->transport->q, .q = f.q, .low = f.low,
                     .faces = &o->faces, .limits = f.limits, .out = f.out, .twin = f.twin);
}

/* The mean of the tracers now and half a step on, by upwind fluxes; its own flux is then the mean
 * of those two. */
static void find_low(const struct tf_pass *pass)
{
    const struct tf_ocean *o = pass->ocean;
    struct advect_args args = {tf_pass_sea(pass)};
    args.sea.step.dt *= LOW_SHARE;
    submit(pass, args, 0, (struct carried){.low = &o->transport->q, .out = &o->low});
    tf_exchange_submit(o->transport->exchange, &o->low);
}

/* Leaves the shares. */
static void limit(const struct tf_pass *pass, struct tf_carriage by, struct carried f)
{
    const struct tf_ocean *o = pass->ocean;
    const struct advect_args upwind = {tf_pass_sea(pass),
                                       .carriage = {by.limited_sideways ? FACE_UPWIND
                                                                        : by.sideways}},
                             args = {upwind.sea, .carriage = by};
    if (!pass->twinned)
        submit(pass, upwind, by.limited_sideways, (struct carried){f.q, f.low, .out = &o->spare});
    TF_SUBMIT_FLUXES(limit, 0, &args, .base = &o->transport->q, .q = f.q, .low = f.low,
                     .faces = &o->faces, .limits = &o->spare, .out = &o->shares);
    if (by.limited_sideways)
        tf_exchange_submit(o->share_exchange, &o->shares);
}

static void carry(const struct tf_pass *pass, struct advect_args args, struct carried f)
{
    const struct tf_ocean *o = pass->ocean;
    const struct compact_args compact = {args.sea};
    if (args.carriage.vertical == FACE_FOURTH)
        TF_SUBMIT(compact, TF_MARGIN(0), &compact, .q = f.q, .faces = &o->faces);
    if (args.carriage.limited_vertical) {
        limit(pass, args.carriage, f);
        f.limits = &o->shares;
    }
    submit(pass, args, 0, f);
}

/* Where the last stage is flux-corrected throughout, the first two are not at all. */
void tf_advect_stage(const struct tf_pass *whole, int stage)
{
    const struct tf_ocean *o = whole->ocean;
    const struct tf_field *base = &o->transport->q;
    struct tf_pass pass = *whole;
    pass.dt /= 3 - stage;
    struct tf_carriage by = tf_carriage_of(o->physics->c);
    if (by.limited_sideways)
        by.limited_sideways = by.limited_vertical = false;
    carry(&pass, (struct advect_args){tf_pass_sea(&pass), .carriage = by},
          (struct carried){stage ? &o->stages[0] : base, base, .out = &o->stages[stage]});
    tf_exchange_submit(o->transport->exchange, &o->stages[stage]);
}

/* Both of fct2's early stages, each in one pass with an upwind stage. The second takes a margin. */
void tf_advect_twinned(struct tf_pass *pass)
{
    const struct tf_ocean *o = pass->ocean;
    const struct tf_field *base = &o->transport->q;
    struct advect_args args = {tf_pass_sea(pass),
                               .carriage = {FACE_SECOND, FACE_SECOND, .twinned = true},
                               LOW_SHARE * pass->dt};
    args.sea.step.dt = pass->dt / 3;
    submit(pass, args, 0, (struct carried){base, base, .out = &o->stages[0], &o->low});
    tf_exchange_submit(o->transport->exchange, &o->stages[0]);
    tf_exchange_submit(o->transport->exchange, &o->low);
    args.sea.step.dt = pass->dt / 2;
    args.twin_dt = pass->dt;
    submit(pass, args, 1,
           (struct carried){&o->stages[0], &o->low, .out = &o->stages[1], &o->spare});
    pass->twinned = true;
}

void tf_advect(struct tf_pass *pass, const struct tf_field *q, bool two_steps)
{
    const struct tf_ocean *o = pass->ocean;
    struct advect_args args = {tf_pass_sea(pass),
                               tf_pass_post(pass, TF_BY_ADVECTION, 1 << PASSED_ADVECTIVE),
                               tf_carriage_of(o->physics->c)};
    args.accounts.books = !pass->trial;
    args.carriage.posts = true;
    two_steps &= args.carriage.limited_sideways;
    if (two_steps && !pass->twinned)
        find_low(pass);
    carry(pass, args, (struct carried){q, two_steps ? &o->low : &o->transport->q});
}
