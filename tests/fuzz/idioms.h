/* Code that is aimed at one pass. Free-form nests seldom have the exact shape that such a pass looks for, so an idiom
 * fixes the shape and leaves the details random. Some details make the pass illegal, which whet must notice. */
#ifndef WHET_TESTS_FUZZ_IDIOMS_H
#define WHET_TESTS_FUZZ_IDIOMS_H

#include "tests/fuzz/expressions.h"

typedef struct {
    /* Returns whole statements. The writer must be `regular`, of rank 1 or 2, and have no loop open. */
    const char *(*write)(Writer *writer);
    bool relaxed;    /* it needs relaxed math, and floats alone */
    bool large;      /* it needs large tuned sizes */
    bool transposed; /* it needs a `transposed` writer of rank 2 */
    bool rows;       /* its arguments have tables, so it must reach them by `element` alone */
    bool narrow;     /* it needs bytes or shorts */
} Idiom;

/* Consecutive seeds take turns with the idioms. NULL for those whose function is all free-form. */
const Idiom *idiom_for(long seed);

#endif
