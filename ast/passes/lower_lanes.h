/* Turns the `lanes`, `copies` and `streaming` of a schedule into vector expressions and repeated statements. */
#ifndef WHET_AST_PASSES_LOWER_LANES_H
#define WHET_AST_PASSES_LOWER_LANES_H

#include "ast/passes/pass.h"

/* A loop in lockstep form. The parts run in this order, and later ones see the declarations of `before`. */
typedef struct {
    StmtList before;  /* declares where the main loop ends, and partial results; with streaming, runs up to alignment */
    const Stmt *main; /* a plain loop that does lanes * copies iterations a step; its own iterations are independent
                       * but for the partial results */
    StmtList after;   /* folds the partial results into the reductions' targets */
    const Stmt *rest; /* a plain loop over the last iterations, too few for `main` */
    const Stmt *head; /* the loop among `before` that runs up to alignment, or NULL */
} Lockstep;

/* The iterator, and the variables whose values may differ between iterations that run in lockstep. */
SymbolList varying_symbols(Arena *arena, const Stmt *loop);

/* The elements that the loop stores to one after another, in arrays that it does not read. */
ExprList streamable_stores(Arena *arena, const Stmt *loop);

/* For one loop that the parallelization pass accepted. Its `spread` is dropped; loops inside keep their schedules. */
Lockstep lockstep_loop(Arena *arena, const Stmt *loop);

/* Lowers every loop in `stmt` that has lanes or copies and is not spread. */
const Stmt *lower_lanes(Arena *arena, const Stmt *stmt);

/* The same, but a loop inside another does its first and last few iterations in narrower vectors. */
const Stmt *lower_host_lanes(Arena *arena, const Stmt *stmt);

#endif
