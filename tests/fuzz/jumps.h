/* An idiom: a parallel loop around code that jumps, or around a loop that the data end. */
#ifndef WHET_TESTS_FUZZ_JUMPS_H
#define WHET_TESTS_FUZZ_JUMPS_H

#include "tests/fuzz/expressions.h"

const char *jumps(Writer *writer);

#endif
