/* Spells out a value without the variables that lead up to it, so that it can be computed somewhere else. */
#ifndef WHET_AST_PASSES_DEFINITIONS_H
#define WHET_AST_PASSES_DEFINITIONS_H

#include "ast/tree.h"

/* `value`, an expression of `stmt`, with the definitions of the constants that `root` declares before `stmt` in their
 * place; NULL if that grows too large. The caller must see to it that what they read has not changed since. */
const Expr *with_definitions(Arena *arena, const Stmt *root, const Stmt *stmt, const Expr *value);

#endif
