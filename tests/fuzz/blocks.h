/* Idioms for blocking, packing and what prepares them. Each is the `write` of an Idiom, and needs a writer of rank 2.
 */
#ifndef WHET_TESTS_FUZZ_BLOCKS_H
#define WHET_TESTS_FUZZ_BLOCKS_H

#include "tests/fuzz/expressions.h"

/* A product of matrices or one of its kin, whose innermost loops accumulate in variables. */
const char *product_in_variables(Writer *writer);

/* The same in elements, with the loops in any order and with factors hoisted by hand. */
const char *product_in_memory(Writer *writer);

/* A triangular product that overwrites one of its factors. */
const char *product_in_place(Writer *writer);

/* Several loops over each row, of which one can fetch ahead. */
const char *passes_over_rows(Writer *writer);

#endif
