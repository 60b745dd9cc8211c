/* Idioms for nests of no special family. Each is the `write` of an Idiom. */
#ifndef WHET_TESTS_FUZZ_NESTS_H
#define WHET_TESTS_FUZZ_NESTS_H

#include "tests/fuzz/expressions.h"

/* Loads and stores of records of two to four numbers, by statements or by a short loop. */
const char *records(Writer *writer);

/* A filter whose taps are tested against the edges. */
const char *guarded_taps(Writer *writer);

/* For each point, conditional sums over the others into a few elements. */
const char *pair_sums(Writer *writer);

/* Three loops in any order, over a table whose rows or columns feed each other. */
const char *table_updates(Writer *writer);

#endif
