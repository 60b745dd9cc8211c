/* The smaller steps of lowering for the CPU. They go around lower_threads, in this order. */
#ifndef WHET_AST_PASSES_LOWER_HOST_H
#define WHET_AST_PASSES_LOWER_HOST_H

#include "ast/passes/pass.h"

/* Before it: loops with lanes compute in narrow types where they can, and halve vectors whose totals would outgrow a
 * register. With `has_masks`, their conditional loads and stores may stay in vectors. */
const Stmt *fit_lanes(Arena *arena, const Stmt *stmt, int vector_bytes, bool has_masks);

/* Before it: loops that share their threads become one loop. */
const Stmt *lower_shared_threads(Arena *arena, const Stmt *stmt);

/* Before it: each loop that fetches ahead gets a declaration with OP_PREFETCH for each element to fetch. */
const Stmt *lower_prefetches(Arena *arena, const Stmt *stmt);

/* Such declarations for the last elements that a streaming loop stores a little later in `rows`, a loop around it. They
 * fill part of a cache line, so they are stored through the cache, and the stream would wait for that line. */
const Stmt *prefetch_row_ends(Arena *arena, const Stmt *rows, const Stmt *loop);

/* Whether the statement is such a declaration. */
bool is_prefetch(const Stmt *stmt);

/* The elements that `loop`, a node of `root`, can fetch for later rows and loops, in terms of its own iterator. */
ExprList elements_ahead(Arena *arena, const Stmt *root, const Stmt *loop);

/* After it: local arrays that are too large for a stack become scratch, with a part for each thread. */
const Region *lower_buffers(Pass *pass, const Region *region);

#endif
