/* Nests with no reduction, on an OpenCL device: the outermost parallel loops become grids, and the sequential loops
 * around them stay on the host. */
#include "device_grid.h"

static bool applies(const whet_region *region)
{
    if (!whet_is_opencl(whet_device_of(region)) || has_reduction(region))
        return false;
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (whet_is_parallel(*loop))
            return true;
    return false;
}

static void schedule(whet_variant *variant, const whet_device *device, whet_loop *loop)
{
    if (whet_is_parallel(loop))
        spread_as_grid(variant, device, loop);
    else
        for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
            schedule(variant, device, *inner);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule(variant, whet_device_of(region), whet_outermost(region));
}

WHET_SPECIALIZER(device_elementwise, WHET_NEST, applies, specialize);
