/* Makes a failing trial small, by keeping each simplification under which it still fails in the same way. */
#ifndef WHET_TESTS_FUZZ_SHRINK_H
#define WHET_TESTS_FUZZ_SHRINK_H

#include "tests/fuzz/trials.h"

/* The smallest trial with the same verdict that `tries` builds can find. */
Trial shrink(Arena *arena, const Fuzzer *fuzzer, Trial failure, int tries);

/* A C file, with all else that the failure needs in a comment. */
const char *describe(Arena *arena, const Trial *trial);

#endif
