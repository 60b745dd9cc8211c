/* What a CPU variant needs, beside fixed ranges for its threads, for its bits to follow from its arguments' values.
 *
 * Vector code and its scalar remainders round differently, so no address may decide which of them an element gets. And
 * a compiler fuses products with sums by what it has inlined and vectorized, so the tree does that in its place. */
#ifndef WHET_AST_PASSES_DETERMINISM_H
#define WHET_AST_PASSES_DETERMINISM_H

#include "ast/passes/pass.h"

/* Whether any operation gives a float. Otherwise it does not matter how the statement's loops are divided. */
bool computes_floats(const Stmt *stmt);

/* Takes `streaming` from the loops that compute floats, since it starts their vectors where the stores are aligned. */
const Stmt *without_aligned_starts(Arena *arena, const Stmt *stmt);

/* Bands for threads end where vectors do not, so where floats are computed there are always as many as for `threads`.
 * It comes before the lowering of threads. */
const Region *with_fixed_bands(Pass *pass, const Region *region, int threads);

/* Whether the type fills one vector register of a processor whose widest has `vector_bytes`. */
bool fills_register(Type type, int vector_bytes);

/* Makes an OP_FMA of each sum or difference with a product, in scalars and in vectors that fill a register. */
const Stmt *fuse_products(Arena *arena, const Stmt *stmt, int vector_bytes);

#endif
