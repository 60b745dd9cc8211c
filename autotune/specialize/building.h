/* What the builders of expressions and of statements share. Each returns NULL after refusing. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_BUILDING_H
#define WHET_AUTOTUNE_SPECIALIZE_BUILDING_H

#include "autotune/specialize/handles.h"

/* C's conversion to a type, or to a truth value for TYPE_BOOL. It never refuses. */
const Expr *converted(Arena *arena, Scalar scalar, const Expr *expr);

/* An integer as a subscript, a bound or a length; `role` says which. A null handle gives NULL. */
const Expr *as_index(const whet_expression *expression, const char *role);

/* Why the expression cannot be computed before the region, to follow "it"; NULL if it can. */
const char *why_unknown_before(Arena *arena, const Region *region, const Expr *expr);

/* With `replacement` for each outermost part that equals `old`. Subscripts that change are simplified. */
const Expr *substituted(Arena *arena, const Expr *expr, const Expr *old, const Expr *replacement);

/* Whether neither is null, and one can stand for the other. */
bool can_substitute(const whet_expression *old, const whet_expression *replacement);

bool type_named(whet_variant *variant, const char *name, Scalar *scalar);

#endif
