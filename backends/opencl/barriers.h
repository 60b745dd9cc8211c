/* Takes barriers out of branches. A whole group takes the same branch, so OpenCL allows them there, but PoCL has
 * compiled such kernels into loops that never end. */
#ifndef WHET_BACKENDS_OPENCL_BARRIERS_H
#define WHET_BACKENDS_OPENCL_BARRIERS_H

#include "ast/tree.h"

/* Each branch with a barrier becomes a flag, and what lies between its barriers runs if that is set. */
const Stmt *without_conditional_barriers(Arena *arena, const Stmt *block);

#endif
