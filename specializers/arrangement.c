/* People write a matrix product with its loops in any order, and with factors hoisted by hand. Each becomes the one
 * shape that the specializers for contractions take: the sum innermost, and in a variable. */
#include "specializers/products.h"

static bool applies(const whet_region *region)
{
    return whet_outermost(region);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++) {
        if (!whet_is_innermost(*loop) || product_around(device, *loop).count)
            continue;
        whet_attempt(variant);
        if (arrange_product(variant, device, *loop))
            whet_offer(variant, whet_at(*loop, "arrange"), true);
        else
            whet_undo(variant);
    }
}

WHET_SPECIALIZER(arrangement, WHET_REGION, applies, specialize);
