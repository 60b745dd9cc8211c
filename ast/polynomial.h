/* TYPE_I64 expressions as sums of products, which is how subscripts and bounds are compared and taken apart. */
#ifndef WHET_AST_POLYNOMIAL_H
#define WHET_AST_POLYNOMIAL_H

#include "ast/tree.h"

typedef struct {
    long coefficient; /* never 0 */
    ExprList factors; /* anything but sums, products and constants; their order means nothing */
} Term;

/* No two terms have the same factors. Zero has no terms. */
typedef LIST(Term) Polynomial;

Polynomial polynomial_of(Arena *arena, const Expr *expr);
const Expr *polynomial_expr(Arena *arena, Polynomial polynomial);

/* a + scale * b */
Polynomial polynomial_add(Arena *arena, Polynomial a, long scale, Polynomial b);
Polynomial polynomial_multiply(Arena *arena, Polynomial a, Polynomial b);

/* Returns q and sets r, such that a = q * divisor + r, with r free of the divisor's leading term as far as may be. */
Polynomial polynomial_divide(Arena *arena, Polynomial a, Polynomial divisor, Polynomial *remainder);

/* Whether a - b is a constant. */
bool constant_difference(Arena *arena, const Expr *a, const Expr *b, long *difference);

/* The c for which expr = c * variable + rest, where neither c nor the rest uses the variable; or NULL. */
const Expr *coefficient_of(Arena *arena, const Expr *expr, const Symbol *variable);

#endif
