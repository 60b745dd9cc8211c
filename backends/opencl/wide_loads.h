/* On a GPU, a load of 16 bytes costs no more than one of a single number. */
#ifndef WHET_BACKENDS_OPENCL_WIDE_LOADS_H
#define WHET_BACKENDS_OPENCL_WIDE_LOADS_H

#include "ast/tree.h"

/* Where a block is sure to read neighbours in a buffer that the kernel never writes, it loads them as one vector. The
 * kernel's parameters must be bound. */
const Stmt *widen_loads(Arena *arena, const Stmt *body);

#endif
