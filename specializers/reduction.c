/* Nests that accumulate: threads take the outermost loop that allows them, and lanes go along the rows or across. */
#include "specializers/cpu.h"

static bool applies(const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop && !whet_is_opencl(whet_device_of(region)); loop++)
        if (accumulates(*loop))
            return true;
    return false;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    const whet_loop *nest = whet_outermost(region);
    offer_threads(variant, device, nest);
    offer_vectors(variant, nest, outgrows_caches(device, nest));
    offer_draft(variant, device, nest);
}

WHET_SPECIALIZER(reduction, WHET_NEST, applies, specialize);
