/* A guard is an `if` in a contraction's inner loops that tests only places and sizes, as one that skips the taps beyond
 * the edge of an image does. Its outcome can be worked out while packing. Private to blocking. */
#ifndef WHET_AST_PASSES_GUARDS_H
#define WHET_AST_PASSES_GUARDS_H

#include "ast/tree.h"

/* Joins nested guards and moves them inside loops, whose bounds must be safe to compute. Adds to `guards` those of the
 * result: each has no `else` and no loop in it, lies in no other `if`, and uses no element and none of `unknown`. */
const Stmt *sink_guards(Arena *arena, const Stmt *stmt, SymbolList unknown, StmtList *guards);

#endif
