/* Iterations that update the same bin wait for each other, through memory. With several sets of bins that they take in
 * turn, a run of equal keys costs no more than any other. */
#ifndef WHET_AST_PASSES_BINS_H
#define WHET_AST_PASSES_BINS_H

#include "ast/passes/pass.h"

/* See whet_copy_bins. `tiles` is a new iterator, for the loop over the tiles. */
const Region *copy_bins(Pass *pass, const Region *region, const Symbol *iterator, int size, int copies,
                        const Symbol *tiles);

/* The offsets that a loop may update. */
typedef struct {
    long first, count;
} BinRange;

/* Whether constants bound them. A local array's own length does. `loop` is a node of the region. */
bool find_bin_range(Arena *arena, const Region *region, const Stmt *loop, const Symbol *array, BinRange *range);

/* Folds a partial result into a bin, unless nothing has updated it: that bin need not exist. */
const Stmt *fold_into_bin(Arena *arena, Location location, const Reduction *reduction, const Expr *bin,
                          const Expr *total);

/* Whether OpenCL can update it atomically. A sum of floats is then rounded in an order that changes from run to run. */
bool updates_atomically(const Pass *pass, const Reduction *reduction);

#endif
