/* How long the arrays that a function is called with must be. */
#ifndef WHET_AST_ANALYSIS_LENGTHS_H
#define WHET_AST_ANALYSIS_LENGTHS_H

#include "ast/program.h"

typedef struct {
    /* Of one row, in units of the parameter's `element_bytes`; less than 0 counts as 0. Its symbols all stand for
     * parameters, and it may read integer arrays. NULL for a scalar, and where `unknown` says why there is no telling.
     */
    const Expr *elements;
    const char *unknown;

    /* The same as `elements`, unless that is only a bound. Then it is as far as the loops' last iterations reach. */
    const Expr *least;

    /* A lower bound on its offsets, in bytes; NULL if they cannot be below 0, or there is no telling. */
    const Expr *first;
} Length;

typedef struct {
    Length *lengths; /* one a parameter */
    bool *is_size;   /* one a parameter: an integer scalar that a loop bound, a subscript or a length depends on */
} Lengths;

/* `arguments` has the tuned value of each integer parameter. The lengths hold for other values too. A member that is
 * `many` counts as the same in each element of its holder, unless `arguments` is NULL: a row's length is then in terms
 * of the members that lie beside its pointer. */
Lengths infer_lengths(Arena *arena, const Program *program, const long *arguments);

#endif
