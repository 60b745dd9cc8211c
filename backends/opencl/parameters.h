/* Turns all that a kernel uses from outside into its parameters. */
#ifndef WHET_BACKENDS_OPENCL_PARAMETERS_H
#define WHET_BACKENDS_OPENCL_PARAMETERS_H

#include "backends/opencl/kernel.h"

/* Arrays from outside become flat buffers, and so do the scalars in `cells`. Other scalars pass by value. */
void bind_parameters(Arena *arena, Kernel *kernel, SymbolList cells);

#endif
