/* Brings an imported region into the form that analyses and passes expect. Nothing here is a choice, and the results
 * keep their bits. */
#ifndef WHET_AST_PASSES_NORMALIZE_H
#define WHET_AST_PASSES_NORMALIZE_H

#include "ast/passes/pass.h"

/* All the steps below. Never refuses. */
const Region *normalize(Pass *pass, const Region *region);

/* Drops dead assignments, declares each variable in the innermost loop that can own it, and gives a variable a new
 * symbol where it starts a new life. */
const Region *privatize_variables(Pass *pass, const Region *region);

/* Computes from the iterator the counters that one iteration leaves to the next, as in `previous = i`. */
const Region *recompute_counters(Pass *pass, const Region *region);

/* The same for integers that go round a few constants in a loop around others, as in `now = 1 - now`. */
const Region *close_toggles(Pass *pass, const Region *region);

/* Computes after a loop the values that it leaves in variables, so that inside it they are private. */
const Region *sink_last_values(Pass *pass, const Region *region);

/* Makes variables of very small local arrays, and moves others into the loop whose iterations each fill them anew. */
const Region *privatize_arrays(Pass *pass, const Region *region);

/* Puts the definitions of constant integer variables in their place, or in the prelude if they read memory. */
const Region *propagate_indices(Pass *pass, const Region *region);

/* These return the region itself if they find nothing to do. The first moves reads of sizes and pointers to the
 * prelude; the second makes a plain array of what such a pointer leads to. */
const Region *read_early(Pass *pass, const Region *region);
const Region *fix_rows(Pass *pass, const Region *region);

/* The variable in which the prelude keeps an element, or NULL. */
const Expr *early_value(Arena *arena, const Region *region, const Expr *element);

/* Computes subscripts, bounds and their comparisons in TYPE_I64, assuming where needed that nothing wraps. */
const Region *widen_indices(Pass *pass, const Region *region);

/* recover_dimensions, with loops that run straight through an array split into rows where that gives it a shape. */
const Region *recover_rows(Pass *pass, const Region *region);

#endif
