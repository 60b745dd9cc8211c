/* Prints kernels as OpenCL C 1.2. */
#ifndef WHET_BACKENDS_OPENCL_DIALECT_H
#define WHET_BACKENDS_OPENCL_DIALECT_H

#include "backends/opencl/device_limits.h"

/* A whole program. `names` has one for each kernel. */
const char *opencl_source(Arena *arena, KernelList kernels, StringList names, Needs needs);

#endif
