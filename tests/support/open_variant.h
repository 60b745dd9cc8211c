/* A variant in the making, so that a test can call whet/specializer.h as a specializer would. */
#ifndef WHET_TESTS_SUPPORT_OPEN_VARIANT_H
#define WHET_TESTS_SUPPORT_OPEN_VARIANT_H

#include "autotune/specialize/variant.h"
#include "tests/support/rewriting.h"

typedef struct {
    whet_variant *variant;
    const whet_region *region;
    VariantRequest *request;
    const whet_loop *loop;                   /* the first nest */
    const whet_statement *const *statements; /* directly in that */
} OpenVariant;

/* `body` is that of a function of `long n`, which is 1000, `long m`, `float s, *x, *y` and `int *k`. */
OpenVariant open_variant(Pass *pass, const char *body);

/* The variant is refused for a reason that contains this. It then goes back to its last whet_attempt, and starts
 * another. */
void assert_variant_refused(whet_variant *variant, const char *reason);

#endif
