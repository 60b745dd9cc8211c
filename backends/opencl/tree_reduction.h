/* Reductions across the work-items of a group: each gathers a private partial result, and a tree in local memory
 * combines them. */
#ifndef WHET_BACKENDS_OPENCL_TREE_REDUCTION_H
#define WHET_BACKENDS_OPENCL_TREE_REDUCTION_H

#include "backends/opencl/kernel.h"

typedef struct {
    Reduction reduction;
    const Expr *partial; /* a private variable */
    const Expr *total;   /* where combine_partials leaves the result, in local memory */
} Accumulator;

typedef LIST(Accumulator) AccumulatorList;

/* The work-items of a group as a table. Each column is a reduction of its own. */
typedef struct {
    int rows, columns;
    const Expr *row, *column; /* of this work-item */
} Team;

/* Whether the loop's schedule has a reduction into the symbol. */
bool loop_reduces(const Stmt *loop, const Symbol *symbol);

/* The one variable or element of the reduction's that `loop` updates, even if only now and then; or NULL. */
const Expr *single_target(Arena *arena, const Stmt *loop, const Reduction *reduction);

/* Gives each reduction that target. Returns false after refusing one that has none. */
bool find_targets(Pass *pass, const Stmt *loop, ReductionList *reductions);

/* Appends the declaration of a partial result for each reduction, and makes `*loop` update that instead. */
AccumulatorList privatize_reductions(Arena *arena, ReductionList reductions, const Stmt **loop, StmtList *statements);

/* Appends the tree, which every work-item of the group must reach and which ends with a barrier. Sets each `total`. */
void combine_partials(Arena *arena, Kernel *kernel, const Team *team, AccumulatorList accumulators,
                      StmtList *statements);

const Stmt *fold_into_target(Arena *arena, Location location, const Reduction *reduction, const Expr *value);

/* Folds `total` into the reduction's own target, if the loop had anything to put there. */
const Stmt *update_target(Arena *arena, Location location, const Accumulator *accumulator);

#endif
