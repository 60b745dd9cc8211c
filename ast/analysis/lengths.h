/* How long the arrays that a function is called with must be. */
#ifndef WHET_AST_ANALYSIS_LENGTHS_H
#define WHET_AST_ANALYSIS_LENGTHS_H

#include "ast/program.h"

typedef struct {
    /* In units of the parameter's `element_bytes`; less than 0 counts as 0. Its symbols all stand for parameters, and
     * it may read integer arrays. NULL for a scalar, and where `unknown` says why there is no telling. */
    const Expr *elements;
    const char *unknown;
} Length;

typedef struct {
    Length *lengths; /* one a parameter */
    bool *is_size;   /* one a parameter: an integer scalar that a loop bound, a subscript or a length depends on */
} Lengths;

/* `arguments` has the tuned value of each integer parameter. The lengths hold for other values too. */
Lengths infer_lengths(Arena *arena, const Program *program, const long *arguments);

#endif
