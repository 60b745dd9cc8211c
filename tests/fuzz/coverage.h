/* Says what a variant puts to the test, so that a campaign with no failures shows what it has really tried. */
#ifndef WHET_TESTS_FUZZ_COVERAGE_H
#define WHET_TESTS_FUZZ_COVERAGE_H

#include "autotune/specialize/generate.h"

/* A feature is a kind of step, a part of normalization, or a form of C. */
enum { FEATURE_COUNT = 85 };

typedef struct {
    bool has[FEATURE_COUNT];
} Coverage;

/* One word, for a number below FEATURE_COUNT. */
const char *feature_name(int feature);

/* The variant must have a text. `source` is what the request's program was imported from. */
Coverage coverage_of(Arena *arena, const VariantRequest *request, const Variant *variant, const char *source);

#endif
