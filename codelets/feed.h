/* What a tracer gains from outside, given a prescribed field x. Per area:
 *
 *     a flux:       x in the first cell           fresh water:  x q in the first cell
 *     light:        x (I(k) - I(k+1))             restoring:    e3t rate (x - q)
 *
 * I is the share of the light that reaches a level face, and 0 on the floor. Nothing passes ice. */
#ifndef TF_CODELETS_FEED_H
#define TF_CODELETS_FEED_H

#include "seawater.h"
#include "sweep.h"

enum tf_feeding { TF_FLUX, TF_FRESH_WATER, TF_LIGHT, TF_RESTORING };
enum tf_reach { TF_EVERYWHERE, TF_AT_SURFACE, TF_WHERE_CALM, TF_BELOW_MIXED_LAYER };

#define TF_CALM 5e-4 /* the most vertical diffusivity [m2/s] */

struct feed_args {
    struct tf_sea sea;
    struct tf_accounts accounts;
    double scale, weight; /* of x, and of its later record */
    int tracer, feeding, reach;
    int levels; /* that can gain anything */
};

#define feed_BUFFERS(X)                                                                            \
    TF_SEA_BUFFERS(X)                                                                              \
    TF_ACCOUNT_BUFFERS(X) X(IN, q) X(IN, given) X(IN, later_given) X(IN, rate) X(IN, layer)

#ifdef TF_DEVICE
TF_KERNEL_DATA(feed);

TF_DEVICE real given_at(const struct feed *d, offset i, offset j, offset k)
{
    return d->args.scale * between(sample(d->given, 0, i, j, k), sample(d->later_given, 0, i, j, k),
                                   splat(d->args.weight));
}

TF_DEVICE real restoring_rate(const struct feed *d, struct sea sea, offset i, offset j, offset k)
{
    const real rate = sample(d->rate, 0, i, j, k);
    if (d->args.reach == TF_WHERE_CALM && k > 0)
        return keep(now(sea.f, sample, vertical, 0, i, j, k) <= TF_CALM, rate);
    if (d->args.reach == TF_BELOW_MIXED_LAYER)
        return keep(of_level(sea, k, LEVEL_CENTRE) >= map_at(d->layer, LAYER_DEPTH, i, j), rate);
    return rate;
}

TF_DEVICE real gain_of(const struct feed *d, struct sea sea, offset i, offset j, offset k)
{
    const real q = at(d->q, d->args.tracer, i, j, k);
    if (d->args.feeding == TF_RESTORING)
        return restoring_rate(d, sea, i, j, k) * (given_at(d, i, j, k) - q) *
               cell_volume(sea.f, i, j, k);
    const real flux = if_wet(sea, i, j, 0, given_at(d, i, j, 0) * on_map(sea, MAP_AREA, i, j));
    if (d->args.feeding == TF_LIGHT)
        return flux * (of_level(sea, k, LEVEL_LIGHT) -
                       if_wet(sea, i, j, k + 1, splat(of_level(sea, k + 1, LEVEL_LIGHT))));
    return d->args.feeding == TF_FRESH_WATER ? flux * q : flux;
}

TF_DEVICE void feed(const struct feed *d)
{
    DECLARE_SEA(d);
    const struct accounts accounts = ACCOUNTS_OF(d);
    FOR_SLABS (s, d, d->coast, 0) {
        double total[TF_STRIP];
        FOR_CELLS (n, s)
            store(total + n, splat(0));
        for (offset k = 0; k < s.depth && k < d->args.levels; k++)
            FOR_WET (n, s, k) {
                const real gain = if_wet(sea, s.i + n, s.j, k, gain_of(d, sea, s.i + n, s.j, k));
                post_loss(&accounts, sea, d->args.tracer, -gain, s.i + n, s.j, k);
                store(total + n, load(total + n) + gain);
            }
        if (s.depth > 0 && accounts.args.books)
            FOR_WET (n, s, 0)
                book_in(d->ledger, d->args.tracer,
                        d->args.feeding == TF_RESTORING ? LEDGER_RESTORED : LEDGER_BOUNDARY,
                        s.i + n, s.j, flow.step.dt * load(total + n));
    }
}

#endif
#endif
