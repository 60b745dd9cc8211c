/* Doubles by adding. */
#include <whet/specializer.h>

static bool applies(const whet_region *region)
{
    return whet_is_innermost(whet_outermost(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    static const whet_pass AS_SUM = {"as_sum", "twice a number is its sum with itself", true};
    const whet_loop *loop = whet_outermost(region);
    const whet_statement *old = whet_statements(loop)[0];
    const whet_expression *x = whet_operand(whet_value(old), 0);
    whet_replace(variant, &AS_SUM, old, whet_assign(whet_target(old), whet_binary("+", x, x)));
    whet_use_lanes(variant, loop, 4, whet_choose(variant, whet_at(loop, "sums"), WHET_VALUES(2, 4), 2));
}

WHET_SPECIALIZER(adding, WHET_NEST, applies, specialize);
