/* A nest of SPREAD_TILES loops as one kernel. */
#ifndef WHET_BACKENDS_OPENCL_TILED_KERNEL_H
#define WHET_BACKENDS_OPENCL_TILED_KERNEL_H

#include "backends/opencl/kernel.h"

/* Appends it, or returns false after refusing. */
bool lower_tiles(Pass *pass, const Stmt *top, KernelList *kernels);

#endif
