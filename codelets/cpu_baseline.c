#include "cpu.h"

TF_CPU_TABLE(tf_baseline_kernels);
