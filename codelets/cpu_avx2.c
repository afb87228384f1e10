#include "cpu.h"

TF_CPU_TABLE(tf_avx2_kernels);
