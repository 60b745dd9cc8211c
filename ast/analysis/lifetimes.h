/* Which scratch arrays can lie in the same memory, since one is done with before the next is first used. */
#ifndef WHET_AST_ANALYSIS_LIFETIMES_H
#define WHET_AST_ANALYSIS_LIFETIMES_H

#include "ast/tree.h"

/* Arrays of one type, in the order of their use. No loop, and no block of tasks, uses two of them. */
typedef LIST(SymbolList) Sharing;

/* What a statement uses, where that is more than its tree shows. */
typedef SymbolList (*HiddenUses)(Arena *arena, const Stmt *stmt, const void *data);

/* Puts each of the arrays in one group. With no `body`, each is alone in its own. `hidden` may be NULL. */
Sharing share_storage(Arena *arena, const Stmt *body, SymbolList arrays, HiddenUses hidden, const void *data);

/* The group that has this array; or an empty one. */
SymbolList sharers_of(Sharing sharing, const Symbol *array);

/* The length of the longest. */
const Expr *shared_length(Arena *arena, SymbolList group);

#endif
