/* Turns each SPREAD_THREADS loop into a loop over ranges of its iterations, with explicit partial results. They are
 * folded in a fixed order, so a given number of threads always gives the same bits. In a deterministic
 * pass, the ranges of a loop that computes floats follow from its sizes alone, so every number of threads does. */
#ifndef WHET_AST_PASSES_LOWER_THREADS_H
#define WHET_AST_PASSES_LOWER_THREADS_H

#include "ast/passes/outlining.h"

/* The loops over ranges keep SPREAD_THREADS, and their upper bound is a variable. Partial results are new scratch
 * arrays. Every thread that streams stores ends with a barrier. Fixed ranges are shared evenly by `tuned_threads`. */
const Region *lower_threads(Pass *pass, const Outline *outline, int tuned_threads);

/* Whether any of its loops is spread over threads. */
bool has_threads(Arena *arena, const Region *region);

#endif
