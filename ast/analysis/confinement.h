/* Shows from the bounds of its loops alone that a subscript stays within one tile. Tiled nests have many bounds, which
 * cost isl far more. */
#ifndef WHET_AST_ANALYSIS_CONFINEMENT_H
#define WHET_AST_ANALYSIS_CONFINEMENT_H

#include "ast/analysis/access.h"

/* Whether the subscript is sure to lie from the counter of `loop` up to, but not at, its next value. `scope` lies
 * inside that loop. */
bool is_confined(Arena *arena, const Expr *subscript, const Scope *scope, const Stmt *loop);

#endif
