#include "cpu.h"

TF_CPU_TABLE(tf_avx512_kernels);
