/* Visiting and rewriting trees. A rewrite shares every node that it does not change. */
#ifndef WHET_AST_WALK_H
#define WHET_AST_WALK_H

#include "ast/tree.h"

/* Parents come before children. A visitor returns false to skip a node's children. */
typedef bool (*ExprVisitor)(const Expr *expr, void *data);
typedef bool (*StmtVisitor)(const Stmt *stmt, void *data);

void expr_visit(const Expr *expr, ExprVisitor visit, void *data);
void stmt_visit(const Stmt *stmt, StmtVisitor visit, void *data);
/* The expressions of this statement alone, without those of the statements inside it. Returns how many. */
int stmt_own_exprs(const Stmt *stmt, const Expr *exprs[2]);

/* A shallow copy with those expressions replaced. */
Stmt *stmt_with_exprs(Arena *arena, const Stmt *stmt, const Expr *const exprs[2]);

void stmt_visit_exprs(const Stmt *stmt, ExprVisitor visit, void *data); /* assignments' targets too */

/* Children are rewritten before their parent is offered. A rewriter returns its argument to keep it.
 * A statement may become NULL, to vanish, or a block, whose statements take its place. */
typedef const Expr *(*ExprRewriter)(Arena *arena, const Expr *expr, void *data);
typedef const Stmt *(*StmtRewriter)(Arena *arena, const Stmt *stmt, void *data);

const Expr *expr_rewrite(Arena *arena, const Expr *expr, ExprRewriter rewrite, void *data);
const Stmt *stmt_rewrite(Arena *arena, const Stmt *stmt, StmtRewriter rewrite, void *data);
const Stmt *stmt_rewrite_exprs(Arena *arena, const Stmt *stmt, ExprRewriter rewrite, void *data);

/* Offers each whole expression of the statement and those inside it, rather than every node. */
const Stmt *stmt_map_exprs(Arena *arena, const Stmt *stmt, ExprRewriter map, void *data);

/* Puts `replacement` wherever an expression equals `old`. */
const Expr *expr_replace(Arena *arena, const Expr *expr, const Expr *old, const Expr *replacement);
const Stmt *stmt_replace_expr(Arena *arena, const Stmt *stmt, const Expr *old, const Expr *replacement);

/* Puts `replacement`, which may be NULL or a block, in the place of the node `old`. */
const Stmt *stmt_replace(Arena *arena, const Stmt *stmt, const Stmt *old, const Stmt *replacement);

/* Puts one symbol in the place of another of the same rank: in uses, declarations and schedules. */
const Stmt *stmt_rename(Arena *arena, const Stmt *stmt, const Symbol *old, const Symbol *replacement);

/* A copy whose declarations and iterators are new symbols, so that it can stand beside the original. */
const Stmt *stmt_clone(Arena *arena, const Stmt *stmt);

/* How many nodes it has. Counting stops past `most`, since shared nodes can make them astronomically many. */
int expr_nodes(const Expr *expr, int most);

bool expr_contains(const Expr *expr, const Expr *part);
bool expr_uses(const Expr *expr, const Symbol *symbol);
bool expr_uses_any(const Expr *expr, SymbolList symbols);
bool stmt_has_expr(const Stmt *stmt, const Expr *part);
bool stmt_uses(const Stmt *stmt, const Symbol *symbol); /* reads or writes it */

/* Whether evaluating the expression where the program would not might crash: it divides integers, or reads an element
 * other than the `safe` ones. */
bool expr_may_fault(const Expr *expr, ExprList safe);

SymbolList stmt_used(Arena *arena, const Stmt *stmt);     /* read or written, in order of appearance */
SymbolList stmt_assigned(Arena *arena, const Stmt *stmt); /* by a STMT_ASSIGN */
SymbolList stmt_declared(Arena *arena, const Stmt *stmt); /* iterators too */
SymbolList stmt_changed(Arena *arena, const Stmt *stmt);  /* assigned or declared */

/* The variables and arrays from outside the statement that it assigns. */
SymbolList assigned_outside(Arena *arena, const Stmt *stmt);

StmtList stmt_loops(Arena *arena, const Stmt *stmt);                  /* all, in source order */
StmtList stmt_outer_loops(Arena *arena, const Stmt *stmt);            /* those inside no other */
const Stmt *stmt_find_loop(const Stmt *stmt, const Symbol *iterator); /* NULL if it is not there */

const Stmt *stmt_find_declaration(const Stmt *stmt, const Symbol *symbol); /* likewise */
const Stmt *only_inner_loop(const Stmt *loop); /* NULL unless its body is one loop and nothing else */

/* The condition, if the body is one `if` with no `else` that does not depend on the iterator, after any declarations
 * with no value. Once that fails it always will, so the loop is printed to end there. Otherwise NULL. */
const Expr *loop_exit_test(const Stmt *loop);

/* Whether its own iterations can make that test fail. Its bound may then be far beyond anything that it reaches. */
bool loop_ends_itself(Arena *arena, const Stmt *loop);

/* A loop of `after` that ended itself in `before`, or is ENDLESS, and would now run to its bound; or NULL. */
const Stmt *find_runaway_loop(Arena *arena, const Stmt *before, const Stmt *after);

/* The statements from `root` down to `stmt`, both included; empty if it is not there. */
StmtList stmt_path(Arena *arena, const Stmt *root, const Stmt *stmt);

#endif
