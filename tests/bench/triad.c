/* Prints the memory bandwidth of one core in GB/s, counting 24 bytes for each a = b + s c. */
#include "base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(void)
{
    const size_t count = (size_t)1 << 25, bytes = 3 * count * sizeof(double);
    double *a = aligned_alloc((size_t)2 << 20, bytes), best = 0;
    if (!a)
        return 1;
    madvise(a, bytes, MADV_HUGEPAGE);
    const double *b = a + count, *c = b + count;
    for (size_t n = 0; n < 3 * count; n++)
        a[n] = 1;
    for (int repeat = 1; repeat <= 6; repeat++) {
        const double began = tf_wall_seconds();
#pragma omp simd
        for (size_t n = 0; n < count; n++)
            a[n] = b[n] + repeat * c[n];
        const double rate = (double)bytes / (tf_wall_seconds() - began);
        best = rate > best ? rate : best;
    }
    printf("%.1f\n", best * 1e-9);
    const int wrong = a[count / 2] != 7;
    free(a);
    return wrong;
}
