/* Kernels on a core. A `real` is one SIMD register of neighbouring columns, as wide as the
 * compiler's target allows. A slab is a strip of one row, all levels; a core walks north along one
 * strip after another, so that the stencil's rows and the scratch stay in its caches. */
#ifndef TF_CODELETS_PRELUDE_CPU_H
#define TF_CODELETS_PRELUDE_CPU_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#if defined __AVX512F__
#define TF_LANES 8
#define TF_X86(operation) _mm512_##operation##_pd
#elif defined __AVX2__
#define TF_LANES 4
#define TF_X86(operation) _mm256_##operation##_pd
#elif defined __SSE2__
#define TF_LANES 2
#define TF_X86(operation) _mm_##operation##_pd
#else
#define TF_LANES 2
#endif

#ifdef TF_X86
#include <immintrin.h>
#endif

#define TF_DEVICE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#define TF_GLOBAL
#define TF_LOCAL
#define TF_AT_ORIGIN(buffer, layout) (buffer)
#define TF_BATCH TF_CPU_BATCH
#define TF_STRIP TF_CPU_STRIP

typedef long offset;
typedef double real __attribute__((vector_size(8 * TF_LANES)));
typedef double unaligned_real __attribute__((vector_size(8 * TF_LANES), aligned(8)));
typedef __typeof__((real){0} < 0) mask; /* what comparing reals gives */

#include "kernel.h"

#define load(address) ((real)(*(const unaligned_real *)(address)))
#define store(address, x) (*(unaligned_real *)(address) = (x))

#define prefetch(address) __builtin_prefetch(address)

TF_DEVICE real splat(double x)
{
    return x - (real){0};
}

/* The column of each lane. */
TF_DEVICE real columns_from(offset i)
{
    static const double lanes[TF_WIDEST] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load(lanes) + (double)i;
}

/* x where the condition holds, and 0 elsewhere. */
TF_DEVICE real keep(mask condition, real x)
{
#ifdef TF_X86
    return TF_X86(and)((real)condition, x);
#else
    return (real)(condition & (mask)x);
#endif
}

TF_DEVICE real pick(mask condition, real yes, real no)
{
#if TF_LANES == 4
    return TF_X86(blendv)(no, yes, (real)condition);
#elif defined TF_X86
    return TF_X86(or)(keep(condition, yes), TF_X86(andnot)((real)condition, no));
#else
    return (real)((condition & (mask)yes) | (~condition & (mask)no));
#endif
}

/* x, negated where `by` carries a minus sign. */
TF_DEVICE real flip(real x, real by)
{
    return (real)((mask)x ^ ((mask)by & (mask)splat(-0.0)));
}

/* a b + c, rounded once. That is the same on every device, as a compiler's own choice would not be.
 */
TF_DEVICE real fused(real a, real b, real c)
{
#if defined __FMA__ || defined __AVX512F__
    return TF_X86(fmadd)(a, b, c);
#else
    for (int n = 0; n < TF_LANES; n++)
        c[n] = fma(a[n], b[n], c[n]);
    return c;
#endif
}

TF_DEVICE real magnitude(real x)
{
    return (real)((mask)x & ~(mask)splat(-0.0));
}

#ifdef TF_X86
#define least(...) ((real)TF_X86(min)(__VA_ARGS__))
#define most(...) ((real)TF_X86(max)(__VA_ARGS__))
#define root(x) ((real)TF_X86(sqrt)(x))
#else
TF_DEVICE real least(real a, real b)
{
    return pick(a < b, a, b);
}

TF_DEVICE real most(real a, real b)
{
    return pick(a > b, a, b);
}

TF_DEVICE real root(real x)
{
    for (int n = 0; n < TF_LANES; n++)
        x[n] = sqrt(x[n]);
    return x;
}
#endif

/* Of two registers in line, the lanes with even and with odd numbers; and the way back. */
#ifdef __clang__
#define TF_SHUFFLE __builtin_shufflevector
#else
typedef long long lane_numbers __attribute__((vector_size(8 * TF_LANES)));
#define TF_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lane_numbers){__VA_ARGS__})
#endif
#if TF_LANES == 8
#define TF_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#elif TF_LANES == 4
#define TF_EACH_LANE(f) f(0), f(1), f(2), f(3)
#else
#define TF_EACH_LANE(f) f(0), f(1)
#endif
#define TF_EVEN(n) (2 * (n))
#define TF_ODD(n) (2 * (n) + 1)
#define TF_FIRST(n) ((n) / 2 + (n) % 2 * TF_LANES)
#define TF_SECOND(n) (TF_FIRST(n) + TF_LANES / 2)
#define evens(a, b) TF_SHUFFLE(a, b, TF_EACH_LANE(TF_EVEN))
#define odds(a, b) TF_SHUFFLE(a, b, TF_EACH_LANE(TF_ODD))
#define zip_first(a, b) TF_SHUFFLE(a, b, TF_EACH_LANE(TF_FIRST))
#define zip_second(a, b) TF_SHUFFLE(a, b, TF_EACH_LANE(TF_SECOND))

/* 2 a / b where a > 0, and elsewhere 0. */
#define twice_positive_over(a, b) (((a) + magnitude(a)) / (b))

#define FOR_LANES(n) for (int n = 0; n < TF_LANES; n++)
#define lane(x, n) ((x)[n])

TF_DEVICE bool any_lane(mask condition)
{
#if TF_LANES == 8
    return _mm512_test_epi64_mask((__m512i)condition, (__m512i)condition) != 0;
#elif defined TF_X86
    return TF_X86(movemask)((real)condition) != 0;
#else
    return (condition[0] | condition[1]) != 0;
#endif
}

/* Numbers of levels, for the columns of one register. */
struct depths {
    int wet;   /* in the deepest of them */
    int faces; /* in the deepest cell beside their west faces */
    int kept;  /* in the deepest of them in the slab before */
    int clear; /* that are clear of closed faces in all of them */
};

struct slab {
    offset i, j;     /* of its first column */
    int width;       /* in columns, rounded up to whole registers */
    int depth;       /* wet levels of its deepest column */
    int top, bottom; /* the levels that this thread takes: top <= k < bottom */
    bool solver;     /* whether this thread works along the slab's columns */
    bool even;       /* whether all columns are wet and alike */
    double *scratch;
    offset pitch, level; /* strides between the scratch's arrays and levels */
    int kept;  /* the levels at which the slab before had every register that this one has */
    int clear; /* the levels at which every register is */
    struct depths *depths; /* of each register */
};

TF_DEVICE void find_depths(struct slab *s, struct input levels)
{
    struct depths *depths = s->depths;
    s->depth = depths->faces = 0;
    s->kept = s->clear = TF_MAX_LEVELS;
    for (offset i = s->i; i < s->i + s->width; i += TF_LANES, depths++) {
        int wet = 0, clear = TF_MAX_LEVELS;
        FOR_LANES (n) {
            wet = clamp_index((int)*place(levels, 0, i + n, s->j, 0), wet, TF_MAX_LEVELS);
            clear = clamp_index((int)*place(levels, 1, i + n, s->j, 0), 0, clear);
        }
        const int kept = s->j > 0 ? depths->wet : 0;
        *depths = (struct depths){wet, clamp_index(depths->faces, wet, TF_MAX_LEVELS), kept, clear};
        depths[1].faces = wet;
        s->kept = kept < wet && kept < s->kept ? kept : s->kept;
        s->depth = wet > s->depth ? wet : s->depth;
        s->clear = clear < s->clear ? clear : s->clear;
    }
    depths->clear = 0;
    s->bottom = s->depth;
}

/* Moves to the next slab, if there is one. `levels` is a map of wet levels, and of clear ones. */
TF_DEVICE bool next_slab(struct slab *s, int ni, int nj, int width, struct input levels)
{
    if (++s->j == nj) {
        s->i += width;
        s->j = 0;
    }
    if (s->i >= ni)
        return false;
    const int columns = ni - s->i < width ? (int)(ni - s->i) : width;
    s->width = (columns + TF_LANES - 1) / TF_LANES * TF_LANES;
    if (!s->even)
        find_depths(s, levels);
    return true;
}

/* The end of the clear registers that begin at column i. */
TF_DEVICE offset clear_until(const struct slab *s, offset i, offset k)
{
    if (k < s->clear)
        return s->width;
    while (k < s->depths[(size_t)i / TF_LANES].clear)
        i += TF_LANES;
    return i;
}

#define FOR_SLABS(s, d, levels, arrays)                                                            \
    for (struct slab s = {.j = -1,                                                                 \
                         .solver = true,                                                           \
                         .scratch = (d)->scratch,                                                  \
                         .pitch = (d)->width,                                                      \
                         .level = (offset)(d)->width * (arrays),                                   \
                         .depths = (struct depths[TF_STRIP / TF_LANES + 1]){{0}}};                 \
         next_slab(&s, (d)->ni, (d)->nj, (d)->width, levels);)
/* Where all columns are wet and alike; the scratch has one array. */
#define FOR_EVEN_SLABS(s, d)                                                                       \
    for (struct slab s = {.j = -1,                                                                 \
                         .depth = (d)->nk,                                                         \
                         .bottom = (d)->nk,                                                        \
                         .solver = true,                                                           \
                         .even = true,                                                             \
                         .scratch = (d)->scratch,                                                  \
                         .level = (d)->width};                                                     \
         next_slab(&s, (d)->ni, (d)->nj, (d)->width, (d)->map);)
#define depths_at(s, i) ((s).depths[(size_t)(i) / TF_LANES])
#define is_clear(s, i, k) __builtin_expect((k) < depths_at(s, i).clear, 1)
#define FOR_ALONG(i, count) for (offset i = 0; i < (count); i += TF_LANES)
#define FOR_CELLS(i, s) for (offset i = 0; i < (s).width; i += TF_LANES)
/* The same, but for the lanes that are all dry at level k; and their west and east faces. */
#define FOR_WET(i, s, k)                                                                           \
    FOR_CELLS (i, s)                                                                               \
        if ((s).even || (k) < depths_at(s, i).wet)
#define FOR_FACES(i, s, k)                                                                         \
    for (offset i = 0; i <= (s).width; i += TF_LANES)                                              \
        if ((k) < depths_at(s, i).faces)
/* Those again, split by whether they are clear at level `tested`. */
#define FOR_MASKED(i, s, k, tested)                                                                \
    for (offset i = (tested) < (s).clear ? (s).width : 0; i < (s).width; i += TF_LANES)            \
        if (!is_clear(s, i, tested) && (k) < depths_at(s, i).wet)
#define FOR_MASKED_FACES(i, s, k, tested)                                                          \
    for (offset i = (tested) < (s).clear ? (s).width : 0; i <= (s).width; i += TF_LANES)           \
        if (!is_clear(s, i, tested) && (k) < depths_at(s, i).faces)
#define FOR_CLEAR(i, s, k)                                                                         \
    for (offset i = 0, end_; i < (s).width; i = end_ + TF_LANES)                                   \
        for (end_ = clear_until(&(s), i, k); i < end_; i += TF_LANES)
#define FOR_TRACERS(t, count)                                                                      \
    UNROLLED                                                                                       \
    for (offset t = 0; t < (count); t++)

/* Compiles a statement once for each size of a batch, so that the inner loops need not count. */

#define WITH_BATCH_SIZE(name, remaining, ...)                                                      \
    do {                                                                                           \
        if ((remaining) == 1)                                                                      \
            TF_WITH(name, 1, __VA_ARGS__);                                                         \
        else if ((remaining) == 2)                                                                 \
            TF_WITH(name, 2, __VA_ARGS__);                                                         \
        else if ((remaining) == 3)                                                                 \
            TF_WITH(name, 3, __VA_ARGS__);                                                         \
        else                                                                                       \
            TF_WITH(name, TF_BATCH, __VA_ARGS__);                                                  \
    } while (0)
_Static_assert(TF_BATCH == 4, "every size of batch has its branch");

#define SYNC() ((void)0)

/* Slab scratch, shared by the threads of a slab. */
#define slot(s, array, i, k) ((s).scratch + (k) * (s).level + (array) * (s).pitch + (i))

/* A value per level that outlives a slab, for the next one north. It lies beyond the scratch.
 * FOR_UNKEPT takes the wet lanes for which the slab before left none. */
#define KEPT(type, name, s, d) type *name = (type *)((s).scratch + (d)->nk * (s).level)
#define TF_KEEPS 1
#define kept(name, k) (&(name)[k])
#define FOR_UNKEPT(i, s, k)                                                                        \
    if ((k) >= (s).kept)                                                                           \
        FOR_WET (i, s, k)                                                                          \
            if ((k) >= depths_at(s, i).kept)

#define FOR_ROWS(j, k, d)                                                                          \
    for (offset j = 0; j < (d)->nj; j++)                                                           \
        for (offset k = 0; k < (d)->nk; k++)
#define FOR_POINTS(i, j, k, d)                                                                     \
    FOR_ROWS (j, k, d)                                                                             \
        for (offset i = 0; i < (d)->ni; i++)
#define FOR_REGISTERS(i, j, k, d)                                                                  \
    FOR_ROWS (j, k, d)                                                                             \
        for (offset i = 0; i < (d)->ni; i += TF_LANES)

#define FOR_CIRCLES FOR_ROWS
#define FOR_AROUND FOR_TEAM
#define circle_space(d, buffer, j, k) ((d)->scratch)

/* In a kernel of phases a core is the only team, and takes rows by the cacheful. */
#define TF_WAVEFRONTS true
#define TF_LEADER true
#define TF_OWN_TEAM 0
#define TF_FIRST_ROW(d) 0
#define TF_ROW_STEP(d) 1
#define TF_STINT_ROWS(nx) clamp_index(4096 / (nx), 2, 64)
#define TEAM_SYNC() ((void)0)
#define FOR_MODES(k, d) for (offset k = 0; k < (d)->nk; k++)
#define FOR_TEAM(m, count) for (offset m = 0, end_ = (count); m < end_; m += TF_LANES)
#define FOR_TEAM_POINTS(m, count) for (offset m = 0; m < (count); m++)

#endif
