/* Cuts a region down to code that can run before it, and changes nothing: what inspections and rehearsals are made of.
 */
#ifndef WHET_AST_PASSES_SLICE_H
#define WHET_AST_PASSES_SLICE_H

#include "ast/analysis/access.h"
#include "ast/passes/pass.h"

/* The prelude and the body, with copies of the outer variables that the body assigns. */
const Stmt *private_copy(Arena *arena, const Region *region);

/* Drops all that the results do not depend on. */
const Stmt *slice_for(Arena *arena, const Stmt *body, SymbolList results);

/* The part of the prelude that a slice rests on. What that reads is read once, and a store may yet change it. */
const Stmt *prelude_for(Arena *arena, StmtList prelude, const Stmt *slice);

/* Gives a block with something else in the place of its accesses, but for those to the `settled` elements. */
typedef const Stmt *(*StoreRemover)(const void *data, const Stmt *block, ExprList settled);

/* Appends the statement unless it is a store. The blocks in it go through `remove`. */
void add_without_stores(Arena *arena, const Stmt *stmt, StoreRemover remove, const void *data, ExprList settled,
                        StmtList *code);

/* A slice makes no stores. So this refuses one for `array` that reads a local array, or an `assigned` or `unsafe` one.
 */
bool check_slice(Pass *pass, const Stmt *slice, const Symbol *array, SymbolList assigned, SymbolList unsafe);

/* Those in the statement's own expressions, with the conditions within these as their scopes. */
AccessList stmt_own_accesses(Arena *arena, const Stmt *stmt);

/* Runs `stmt` only where such an access is made. */
const Stmt *under_conditions(Arena *arena, const Access *access, const Stmt *stmt);

/* Appends the statements, to run under the condition. */
void add_if(Arena *arena, Location location, const Expr *condition, StmtList statements, StmtList *code);

#endif
