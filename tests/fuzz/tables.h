/* The idiom for tables that feed themselves. */
#ifndef WHET_TESTS_FUZZ_TABLES_H
#define WHET_TESTS_FUZZ_TABLES_H

#include "tests/fuzz/expressions.h"

/* A factorization, or a dynamic program over intervals: each entry gathers along a row and down a column. */
const char *triangular_table(Writer *writer);

#endif
