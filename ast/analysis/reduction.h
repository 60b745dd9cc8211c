/* Finds the sums, products, minima and maxima that a loop accumulates. */
#ifndef WHET_AST_ANALYSIS_REDUCTION_H
#define WHET_AST_ANALYSIS_REDUCTION_H

#include "ast/tree.h"

/* Whether the loop touches `symbol` only to update it with one associative operator. */
bool find_reduction(Arena *arena, const Stmt *loop, const Symbol *symbol, Reduction *reduction);

/* What a partial result starts as. Folding it into the target changes nothing, for NaN and -0 too. */
const Expr *reduction_identity(Arena *arena, const Reduction *reduction);

/* `total` with `partial` folded in. They have one type, which may be a vector. */
const Expr *reduction_combine(Arena *arena, const Reduction *reduction, const Expr *total, const Expr *partial);

/* The loop with `partial`, a variable, in the place of the reduction's target, in its body and in the schedules. */
const Stmt *reduction_redirect(Arena *arena, const Stmt *loop, const Reduction *reduction, const Symbol *partial);

#endif
