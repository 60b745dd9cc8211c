/* A device's fmin and fmax are one instruction, where a comparison and a choice are two. */
#ifndef WHET_BACKENDS_OPENCL_EXTREMES_H
#define WHET_BACKENDS_OPENCL_EXTREMES_H

#include "ast/tree.h"

/* Uses them for the running extremes that can never be NaN. Only the sign of a zero may change. */
const Stmt *use_native_extremes(Arena *arena, const Stmt *body);

#endif
