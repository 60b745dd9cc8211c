/* Computes a value that a nest needs, or its sum over some of the nest's loops, in a nest of its own. That one has only
 * the loops that the value depends on, and leaves its results in an array. */
#ifndef WHET_AST_PASSES_PRECOMPUTE_H
#define WHET_AST_PASSES_PRECOMPUTE_H

#include "ast/passes/pass.h"
#include "ast/passes/products.h"

typedef struct {
    StmtList loops;         /* all those around the value, outermost first */
    ConstantList constants; /* in the innermost */
    SymbolList summed;      /* iterators. No other loop's bounds use them */
    int dimensions;         /* the array spans more of the loops until it has this many */
    bool shared;            /* the array is scratch memory, even where each iteration could have its own */
} Nest;

typedef struct {
    const Expr *value; /* spelt out, and evaluated in every iteration of the innermost loop */
    const Expr *user;  /* the statement's target. All else being equal, the array runs along the same loop */
    const char *name;  /* of the array */
    const char *label; /* what the labels of the new loops end in */
} Wanted;

typedef struct {
    const Expr *result; /* for use in the innermost loop; NULL if the value cannot be computed before the loops that are
                           summed, or the innermost */
    bool saves;         /* some loop no longer repeats the work */
    double elements;    /* of the array, at the tuned sizes */
} Precomputed;

/* Changes `region`, a copy that has all the nest's loops, and adds what it assumes. The new nest stands as far inside
 * as it can without being repeated, and reads only what the original does. */
Precomputed precompute(Pass *pass, Region *region, const Nest *nest, const Wanted *wanted);

/* A condition on the region's parameters that holds at the tuned sizes, and under which the loop is never empty; or
 * NULL. */
const Expr *never_empty(Pass *pass, const Region *region, const Symbol *iterator);

void add_assumption(Arena *arena, Region *region, const Expr *condition);

#endif
