/* Every kernel, for the instruction set being compiled for. Each cpu_*.c names one table. */
#ifndef TF_CODELETS_CPU_H
#define TF_CODELETS_CPU_H

#include "prelude_cpu.h"

#include "kernels.h"

#define TF_TAKE_BUFFER(mode, name) TF_POINTER_##mode name = *buffers++;
#define TF_CPU_ENTRY(name, shape, arrays)                                                          \
    static void name##_entry(const struct tf_launch *launch, const void *args,                     \
                             double *const *buffers, double *scratch)                              \
    {                                                                                              \
        name##_BUFFERS(TF_TAKE_BUFFER) TF_RUN(name, launch, *(const struct name##_args *)args);    \
    }
TF_KERNELS(TF_CPU_ENTRY)

#define TF_CPU_ADDRESS(name, shape, arrays) name##_entry,
#define TF_CPU_TABLE(table) tf_cpu_kernel *const table[] = {TF_KERNELS(TF_CPU_ADDRESS)}

#endif
