/* A nest that walks down the columns of a table touches a new cache line at every step. Swap its loops. */
#include "specializers/products.h"

static int far_arrays(const whet_loop *loop, const whet_loop *inner)
{
    int count = 0;
    for (whet_array *const *array = whet_arrays(inner); *array; array++)
        count += whet_stride_of(loop, *array) == WHET_FAR;
    return count;
}

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (whet_loop *const *inner = whet_loops(region); *inner; inner++) {
        const whet_loop *outer = whet_parent(*inner);
        if (!outer || !whet_is_innermost(*inner) || far_arrays(outer, *inner) >= far_arrays(*inner, *inner))
            continue;
        bool long_columns = whet_trips(*inner) >= 16 && !would_be_product(variant, whet_device_of(region), *inner);
        whet_attempt(variant);
        whet_isolate(variant, outer, *inner);
        whet_interchange(variant, outer);
        whet_offer(variant, whet_at(*inner, "interchange"), long_columns);
    }
}

WHET_SPECIALIZER(locality, WHET_REGION, applies, specialize);
