/* What variables hold as statements run, as formulas in what those statements do not change. */
#ifndef WHET_AST_ANALYSIS_EVOLUTION_H
#define WHET_AST_ANALYSIS_EVOLUTION_H

#include "ast/tree.h"

/* What one iteration leaves in the variable. NULL unless the formula is small, and all that it reads stays the same
 * throughout the loop, but for the iterator and the variable itself. It reads nothing that the iteration does not. */
const Expr *value_after_iteration(Arena *arena, const Stmt *loop, const Symbol *variable);

/* Whether it is integer arithmetic that reads no memory. */
bool is_counting(const Expr *expr);

/* The block with such formulas in the place of the variables that it reads, wherever they are known. */
const Stmt *with_counters_spelt_out(Arena *arena, const Stmt *block);

#endif
