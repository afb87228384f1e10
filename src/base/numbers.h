/* Small arithmetic helpers, and the clock. */
#ifndef TF_BASE_NUMBERS_H
#define TF_BASE_NUMBERS_H

#include <stdint.h>
#include <string.h>
#include <time.h>

#define TF_PI 3.14159265358979323846
#define TF_DEGREE (TF_PI / 180)

static inline int tf_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int tf_max(int a, int b)
{
    return a > b ? a : b;
}

static inline int tf_clamp(int n, int low, int high)
{
    return tf_max(low, tf_min(n, high));
}

static inline long tf_divide_up(long n, long by)
{
    return (n + by - 1) / by;
}

static inline long tf_round_up(long n, long multiple)
{
    return tf_divide_up(n, multiple) * multiple;
}

/* The remainder that is never negative. */
static inline long tf_modulo(long n, long period)
{
    return (n % period + period) % period;
}

#define TF_GOLDEN_GAMMA 0x9e3779b97f4a7c15U /* the step of SplitMix64 */

/* Folds the exact bits of a number into a hash, with SplitMix64's finaliser. */
static inline uint64_t tf_hash(uint64_t hash, double x)
{
    uint64_t z;
    memcpy(&z, &x, sizeof z);
    z += hash + TF_GOLDEN_GAMMA;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* A checksum adds up this, of each cell's place and bits. */
static inline uint64_t tf_hash_at(long cell, double x)
{
    return tf_hash(0xd1342543de82ef95U * (uint64_t)cell, x);
}

static inline double tf_wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
