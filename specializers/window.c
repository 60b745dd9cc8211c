/* Filters that go over a small window for each point. Lanes go along the row, around the window's own loops. */
#include "specializers/cpu.h"
#include "specializers/stencil_lanes.h"

static bool runs_along_rows(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_stride_of(loop, *array) > WHET_CONTIGUOUS)
            return false;
    return true;
}

/* Around a single loop, lanes are among the choices for any nest of rows. */
static bool applies(const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop && !whet_is_opencl(whet_device_of(region)); loop++)
        if (is_row_of_windows(*loop) && !whet_is_innermost(whet_inner_loops(*loop)[0]) && runs_along_rows(*loop))
            return true;
    return false;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    const whet_loop *nest = whet_outermost(region);
    offer_threads(variant, device, nest);
    offer_row_lanes(variant, nest, outgrows_caches(device, nest));
}

WHET_SPECIALIZER(window, WHET_NEST, applies, specialize);
