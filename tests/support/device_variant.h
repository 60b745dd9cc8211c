/* Takes the body of a DEVICE_FUNCTION through the specializers. */
#ifndef WHET_TESTS_SUPPORT_DEVICE_VARIANT_H
#define WHET_TESTS_SUPPORT_DEVICE_VARIANT_H

#include "autotune/specialize/generate.h"
#include "tests/support/device_run.h"

typedef struct {
    const Program *program;
    Variant variant;
    const char *answers; /* each as "name=value " */
    const char *steps;   /* each ending in "; " */
} Specialized;

/* The test's device, described as a large GPU. */
Device test_gpu(Arena *arena);

/* `request` needs a device, and may have settings. `answers` is as in "i.items=8 i.depth=2". */
Specialized specialize_snippet(Arena *arena, VariantRequest request, long m, long n, const char *body,
                               const char *answers);

/* Fails the test if it was refused. */
DeviceVariant load_specialized(Arena *arena, const Specialized *specialized);

#endif
