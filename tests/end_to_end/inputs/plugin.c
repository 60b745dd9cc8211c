/* A specializer whose own pass adds 0 to what a loop stores. Macros spoil it in one way or another. */
#include <whet/specializer.h>

#ifndef NAME
#define NAME mine
#endif
#ifndef BEFORE
#define BEFORE (void)0
#endif
#ifndef ZERO
#define ZERO whet_long(variant, 0)
#endif
#ifndef CLAIM
#define CLAIM "adding <nothing> changes nothing"
#endif

/* It is 1 at one size alone, and only for one answer. */
#define ONE_AT_SEVEN                                                                                                   \
    whet_binary("*", whet_long(variant, way == 3), whet_binary("==", whet_end(loop), whet_long(variant, 7)))

/* Few sizes pass this test. The second is 1 at those below 10100. */
#define ASSUME_MULTIPLE                                                                                                \
    whet_assume(variant, whet_unary("!", whet_binary("%", whet_end(loop), whet_long(variant, 101))))
#define ONE_BELOW_TUNED whet_binary("<", whet_end(loop), whet_long(variant, 10100))

static bool applies(const whet_region *region)
{
    return whet_is_innermost(whet_outermost(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    static const whet_pass PADDING = {"padding", CLAIM, true};
    const whet_loop *loop = whet_outermost(region);
    int way = whet_choose(variant, whet_at(loop, "way"), WHET_VALUES(1, 2, 3), 1);
    (void)way;
    BEFORE;
    const whet_statement *old = whet_statements(loop)[0];
    whet_replace(variant, &PADDING, old, whet_assign(whet_target(old), whet_binary("+", whet_value(old), ZERO)));
}

#define DEFINE(name) WHET_SPECIALIZER(name, WHET_NEST, applies, specialize)
DEFINE(NAME);

#ifdef EXAMPLE
WHET_EXAMPLE_WITH(quotients, "--set n=40",
                  "void quotients(int n, int by, const int *x, int *y) { for (int i = 0; i < n; i++) y[i] = x[i] / by; }");
#endif
