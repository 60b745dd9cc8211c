/* Nests whose innermost loops allow lanes: those get them, and threads take the outermost loop that allows them. */
#include "specializers/cpu.h"

static bool applies(const whet_region *region)
{
    bool parallel = false;
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++) {
        if (accumulates(*loop))
            return false;
        parallel = parallel || whet_is_parallel(*loop) || has_lanes(*loop);
    }
    return parallel && !whet_is_opencl(whet_device_of(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    bool large = outgrows_caches(device, whet_outermost(region));
    offer_threads(variant, device, whet_outermost(region));
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (whet_is_innermost(*loop))
            offer_lanes(variant, *loop, large);
}

WHET_SPECIALIZER(elementwise, WHET_NEST, applies, specialize);
