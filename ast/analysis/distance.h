/* How far apart two accesses to one element can be made, whatever the region's parameters are. */
#ifndef WHET_AST_ANALYSIS_DISTANCE_H
#define WHET_AST_ANALYSIS_DISTANCE_H

#include "ast/analysis/access.h"
#include "ast/analysis/analyzer.h"

/* The values that a difference takes. {0} has none. */
typedef struct {
    bool any, unbounded;
    long least, most;
} Distance;

Distance distance_hull(Distance a, Distance b);

/* Accesses, and the point in space at which they are made: an expression for each axis. */
typedef struct {
    AccessList accesses;
    const Expr *const *point;
} Placed;

/* Those of a statement of the region, but for the arrays that it declares. */
Placed placed_accesses(Arena *arena, const Region *region, const Stmt *stmt, const Expr *const *point);

/* For each axis, where `second` is minus where `first` is when they conflict. `order` compares their iterations of
 * `loop`, which is around both. Once the first axis is unbounded, the others mean nothing. */
void conflict_distances(Analyzer *analyzer, const Region *region, const Stmt *loop, Operator order, Placed first,
                        Placed second, int axes, Distance *distances);

/* The values of an expression in a scope. */
Distance values_in_scope(Analyzer *analyzer, const Region *region, const Scope *scope, const Expr *expr);

#endif
