/* Makes the default variant of a snippet for a made-up processor: four cores with AVX2. */
#ifndef WHET_TESTS_SUPPORT_SPECIALIZING_H
#define WHET_TESTS_SUPPORT_SPECIALIZING_H

#include "autotune/specialize/generate.h"
#include "tests/support/rewriting.h"

extern const Device CPU;

/* `n` is the function's first argument; the others are 0. */
VariantRequest request_for(Pass *pass, const char *source, long n);

/* What was done, each step ending in "; ". It leaves out the last, which is always outlining. */
const char *steps_of(Pass *pass, VariantRequest request);

#endif
