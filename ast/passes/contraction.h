/* Recognises a contraction: iterations over rows and columns, each with a loop that reads some elements by
 * row alone and the others by column alone. What that loop computes from them does not matter. */
#ifndef WHET_AST_PASSES_CONTRACTION_H
#define WHET_AST_PASSES_CONTRACTION_H

#include "ast/analysis/access.h"
#include "ast/passes/pass.h"

typedef struct {
    const Stmt *top;            /* the outer of the next two */
    const Stmt *rows, *columns; /* the bounds of the columns may move by one with each row */
    StmtList others;            /* the other loops of the perfect nest from `top` inwards */

    /* The body of that nest. `depth` assigns only variables, and reads under a condition only within what is packed. If
     * the columns' bounds are fixed, one of its own may move by one with each row. What it reads by column, `after` may
     * overwrite in the same row or a later one. */
    StmtList before;
    const Stmt *depth;
    StmtList after;
    StmtList guards;      /* the exception: see guards.h. `depth` has them sunk, and so is no node of the region */
    const Scope *scope;   /* around `depth` */
    SymbolList variables; /* all that the body declares, but for iterators */
} Contraction;

/* Returns false after refusing. */
bool find_contraction(Pass *pass, const Region *region, const Symbol *rows, const Symbol *columns, Contraction *found);

/* How much a bound grows with each row, if that is -1, 0 or 1. */
bool slope_of(Arena *arena, const Expr *bound, const Symbol *rows, long *slope);

/* The first element in the expression whose place depends on the column; or NULL. */
const Expr *element_by_column(const Expr *expr, const Symbol *columns);

/* Whether a value of the inner loop reads by column, and is the same for all rows. The largest such are packed. */
bool fits_panel(const Contraction *contraction, const Expr *expr);

/* The most iterations of a loop of `depth`, as an expression that can be computed before the region; or NULL. */
const Expr *most_trips(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *loop);

#endif
