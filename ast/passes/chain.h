/* Floating-point sums and products as flat lists, for the passes that rebracket them. */
#ifndef WHET_AST_PASSES_CHAIN_H
#define WHET_AST_PASSES_CHAIN_H

#include "ast/passes/pass.h"
#include "ast/walk.h"

typedef struct {
    const Expr *expr;
    bool negative; /* in a sum */
} Link;

typedef LIST(Link) Chain;

/* `op` is OP_ADD or OP_MULTIPLY. Anything that is no such chain gives one link. */
Chain chain_of(Arena *arena, const Expr *expr, Operator op);

Link link_join(Arena *arena, Operator op, Link a, Link b);
const Expr *link_expr(Arena *arena, Link link);

/* From left to right. The chain must not be empty. */
const Expr *chain_expr(Arena *arena, Chain chain, Operator op);

/* What a rewriter of a loop's arithmetic gets as its data. */
typedef struct {
    SymbolList changed;  /* by the loop */
    SymbolList declared; /* by the loop */
} LoopFacts;

/* Offers `map` each value that is computed directly in the loop. Refuses with --math exact, or if nothing changes;
 * `action` completes "cannot ...". */
const Region *rewrite_arithmetic(Pass *pass, const Region *region, const Symbol *iterator, ExprRewriter map,
                                 const char *action);

/* Returns false after refusing if the results must keep their bits. */
bool require_relaxed(Pass *pass, const Stmt *loop, const char *action);

#endif
