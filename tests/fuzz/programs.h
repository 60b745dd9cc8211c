/* Random functions: a few loop nests that share arrays, temporaries and scalars.
 *
 * The generator keeps subscripts inside the arrays that the function itself declares. All other undefined behaviour
 * depends on the data, and the reference finds it at run time. */
#ifndef WHET_TESTS_FUZZ_PROGRAMS_H
#define WHET_TESTS_FUZZ_PROGRAMS_H

#include "tests/fuzz/expressions.h"

/* The parameters are n, m, p, ld, alpha, index, shape, out, and then the arrays. */
enum { SIZE_COUNT = 4, MOST_ARRAYS = 6 };

typedef struct {
    const char *name;
    const char *marked; /* the definition */
    const char *size_type;
    bool exact;
    bool large; /* it aims at steps that only large sizes bring */
    VariableList arrays;
    int rank, depth; /* of the largest array, and of the deepest nest */
} Function;

/* The function `fSEED`, which depends on the seed alone. */
Function random_function(Arena *arena, long seed);

/* The headers, and the declarations that `code` uses; all of them if it is NULL. */
const char *preamble(Arena *arena, const char *code, bool reference);

/* The file that whet is given. */
const char *function_source(Arena *arena, const Function *function);

/* The functions that the preamble only declares, so that whet cannot see into them. */
const char *opaque_definitions(void);

#endif
