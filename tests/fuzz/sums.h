/* An idiom for sum factorization. It is the `write` of an Idiom. */
#ifndef WHET_TESTS_FUZZ_SUMS_H
#define WHET_TESTS_FUZZ_SUMS_H

#include "tests/fuzz/expressions.h"

/* Three or four loops that sum products, in which each factor uses only some of them. */
const char *summed_products(Writer *writer);

#endif
