/* Lists the array elements that statements read and write, each with the loops and conditions around it. */
#ifndef WHET_AST_ANALYSIS_ACCESS_H
#define WHET_AST_ANALYSIS_ACCESS_H

#include "ast/program.h"

/* One loop or condition, inside those of `parent`. NULL is the top of the region. */
typedef struct Scope {
    const struct Scope *parent;
    const Stmt *loop;      /* or else: */
    const Expr *condition; /* which holds here */
} Scope;

typedef struct {
    const Expr *element;
    bool write;
    const Stmt *stmt;
    const Scope *scope;
} Access;

typedef LIST(Access) AccessList;

const Scope *scope_in_loop(Arena *arena, const Scope *parent, const Stmt *loop);
const Scope *scope_if(Arena *arena, const Scope *parent, const Expr *condition, bool holds);

/* The scope in which an operand is evaluated: narrower than its parent's under ?:, && and ||. */
const Scope *scope_of_operand(Arena *arena, const Scope *scope, const Expr *expr, int operand);

/* What surrounds `stmt`, a node of `root`. */
const Scope *scope_of(Arena *arena, const Stmt *root, const Stmt *stmt);

/* Outermost first. */
StmtList scope_loops(Arena *arena, const Scope *scope);

/* In the order in which one iteration makes them; an access to a row comes with a read of its pointer.
 * `scope` is what surrounds `stmt`. */
AccessList stmt_accesses(Arena *arena, const Stmt *stmt, const Scope *scope);

/* Those of one expression, each with the conditions inside that as its scope. */
AccessList expr_accesses(Arena *arena, Location location, const Expr *expr);

/* Those of the prelude and the body. */
AccessList region_accesses(Arena *arena, const Region *region);

AccessList accesses_to(Arena *arena, AccessList accesses, const Symbol *array);
bool any_access(AccessList accesses, bool write);

#endif
