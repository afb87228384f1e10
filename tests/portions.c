/* The sharing of cells among homes, for machines that are only figures. */
#include "support.h"

#include "runtime/portions.h"

#include <math.h>
#include <stdlib.h>

#define CORES 14

static struct tf_pace gpu(double whole, double room)
{
    return (struct tf_pace){0, whole, 45e-6, 15e-6, room, 1};
}

static struct tf_pace cores(double whole)
{
    return (struct tf_pace){CORES, whole, 0, 15e-6, INFINITY, 4L * CORES, (long)(whole * 3e4)};
}

TEST(a_short_step_stays_on_the_faster_home)
{
    struct tf_portion portions[2];
    tf_apportion((struct tf_pace[]){gpu(1e-4, INFINITY), cores(6e-4)}, 2, TF_ANY_HOMES, portions);
    assert_true(portions[0].share == 1 && portions[0].tiles == 1 && portions[1].share == 0);
    tf_apportion((struct tf_pace[]){gpu(1, INFINITY), cores(1e-2)}, 2, TF_ANY_HOMES, portions);
    assert_true(portions[0].share == 0 && portions[1].share == 1);
}

TEST(a_long_step_is_shared_so_that_the_cores_end_first)
{
    struct tf_portion portions[2];
    tf_apportion((struct tf_pace[]){gpu(0.02, INFINITY), cores(0.1)}, 2, TF_ANY_HOMES, portions);
    assert_true(portions[1].share > 0.1 && portions[1].tiles >= 2L * CORES);
    assert_true(0.1 * portions[1].share < 0.02 * portions[0].share);
}

TEST(what_does_not_fit_goes_to_the_cores)
{
    struct tf_portion portions[3];
    tf_apportion((struct tf_pace[]){gpu(0.002, 0.6), cores(0.1)}, 2, TF_ANY_HOMES, portions);
    assert_true(portions[0].share == 0.6 && fabs(portions[1].share - 0.4) < 1e-15);
    tf_apportion((struct tf_pace[]){gpu(0.002, 0.3), gpu(0.002, 0.3)}, 2, TF_ANY_HOMES, portions);
    assert_true(portions[0].share == 0.5 && portions[1].share == 0.5);
}

TEST(gpus_share_by_their_speed)
{
    struct tf_portion portions[2];
    tf_apportion((struct tf_pace[]){gpu(0.03, INFINITY), gpu(0.01, INFINITY)}, 2, TF_ANY_HOMES,
                 portions);
    assert_true(fabs(portions[0].share - 0.25) < 1e-15);
    const struct tf_pace tiny[] = {gpu(3e-5, INFINITY), gpu(1e-5, INFINITY)};
    tf_apportion(tiny, 2, TF_ANY_HOMES, portions);
    assert_true(portions[1].share == 1);
    tf_apportion(tiny, 2, TF_ALL_GPUS, portions);
    assert_true(portions[0].share > 0);
}

static double between(double least, double most)
{
    return least * pow(most / least, drand48());
}

TEST(any_machine_is_given_all_the_cells_and_no_more_than_fit)
{
    srand48(8);
    for (int trial = 0; trial < 3000; trial++) {
        const int count = 2 + trial % 4, insistence = trial % 3;
        struct tf_pace paces[5];
        struct tf_portion portions[5];
        for (int n = 0; n < count; n++)
            paces[n] =
                n + 1 < count ? gpu(between(1e-6, 1), between(0.01, 3)) : cores(between(1e-5, 1));
        tf_apportion(paces, count, insistence, portions);
        double total = 0;
        for (int n = 0; n < count; n++) {
            total += portions[n].share;
            assert_true(portions[n].share >= 0 && portions[n].share <= paces[n].room);
            assert_true((portions[n].share > 0) == (portions[n].tiles > 0));
            assert_true(portions[n].share > 0 || insistence != TF_ALL_HOMES);
        }
        assert_true(fabs(total - 1) < 1e-14);
    }
}

RUN_TESTS(T(a_short_step_stays_on_the_faster_home),
          T(a_long_step_is_shared_so_that_the_cores_end_first),
          T(what_does_not_fit_goes_to_the_cores), T(gpus_share_by_their_speed),
          T(any_machine_is_given_all_the_cells_and_no_more_than_fit))
