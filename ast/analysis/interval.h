/* Bounds on a TYPE_I64 expression that can be evaluated before a region runs. They are safe, but not always tight. */
#ifndef WHET_AST_ANALYSIS_INTERVAL_H
#define WHET_AST_ANALYSIS_INTERVAL_H

#include "ast/analysis/access.h"

/* What changes while a region runs. */
typedef struct {
    Arena *arena;
    const Stmt *body;
    SymbolList changed, assigned;
    int *followed; /* counts the definitions that lead up to one variable, while they are followed */
} Variation;

Variation region_variation(Arena *arena, const Region *region);

/* Whether an integer or boolean expression has one value throughout the region, and can safely be computed before it:
 * it reads no memory and cannot divide by zero. */
bool is_parameter(const Variation *variation, const Expr *expr);

/* Both ends are included. NULL is unbounded. */
typedef struct {
    const Expr *low, *high;
} Interval;

Interval interval_of(const Variation *variation, const Expr *expr, const Scope *scope);

/* The least that holds both. */
Interval interval_hull(Arena *arena, Interval a, Interval b);

/* A condition on the region's parameters under which low <= expr <= high throughout the scope; or NULL. */
const Expr *interval_condition(const Variation *variation, const Expr *expr, const Scope *scope, Interval range);

#endif
