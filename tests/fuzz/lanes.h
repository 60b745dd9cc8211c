/* Idioms for what the vectorizer does within a lane. Each is the `write` of an Idiom. */
#ifndef WHET_TESTS_FUZZ_LANES_H
#define WHET_TESTS_FUZZ_LANES_H

#include "tests/fuzz/expressions.h"

/* Arithmetic on bytes or shorts, whose values lie on both sides of what narrow lanes hold. */
const char *small_integers(Writer *writer);

/* Loads and stores that only some iterations make, under tests of the data and of the counter. */
const char *conditional_accesses(Writer *writer);

#endif
