/* Offsets are 64 bits wide, but twice as many of the subscripts that they come from fit in a vector. */
#ifndef WHET_AST_PASSES_NARROW_EXTREMES_H
#define WHET_AST_PASSES_NARROW_EXTREMES_H

#include "ast/tree.h"

/* The innermost loop of an inspection, which must run, with its `extremes` taken in the subscripts' own type. `before`
 * gets their declarations, and `after` what folds them into the offsets. The range may widen, but never from nothing.
 */
const Stmt *with_narrow_extremes(Arena *arena, const Stmt *loop, ReductionList extremes, StmtList *before,
                                 StmtList *after);

#endif
