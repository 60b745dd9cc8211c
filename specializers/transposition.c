/* Two parallel loops that read along one and write along the other. No order suits both, so they go tile by tile: the
 * tile is read by rows into a buffer, and written by rows out of it. */
#include "specializers/cpu.h"

static const whet_loop *innermost(const whet_region *region)
{
    const whet_loop *loop = whet_outermost(region);
    while (whet_is_perfect(loop))
        loop = whet_inner_loops(loop)[0];
    return whet_is_innermost(loop) ? loop : 0;
}

/* Whether the array is contiguous along the first loop, and has its rows along the second. */
static bool runs_along(const whet_array *array, const whet_loop *along, const whet_loop *across)
{
    return whet_stride_of(along, array) == WHET_CONTIGUOUS && whet_stride_of(across, array) == WHET_FAR;
}

static bool any_along(const whet_loop *along, const whet_loop *across, bool written)
{
    for (whet_array *const *array = whet_arrays(along); *array; array++)
        if (runs_along(*array, along, across) && (!written || whet_writes(along, *array)))
            return true;
    return false;
}

static bool applies(const whet_region *region)
{
    const whet_loop *inner = innermost(region), *outer = whet_parent(inner);
    return !whet_is_opencl(whet_device_of(region)) && outer && any_along(inner, outer, false) &&
           any_along(outer, inner, false) && !whet_is_uneven(outer) && whet_is_parallel(inner) &&
           whet_is_parallel(outer);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    const whet_loop *nest = whet_outermost(region), *along = innermost(region), *across = whet_parent(along);
    bool large = outgrows_caches(device, nest), alone = nest == across;
    if (!any_along(along, across, true)) {
        whet_interchange(variant, across);
        along = across;
        across = whet_parent(along);
    }

    /* Where rows come from memory, each should give four cache lines. The buffer allows that for floats. */
    int width = large && whet_vector_bytes(device) <= 4 * whet_lanes(along) ? 64 : 32;
    const whet_loop *tiles =
        whet_split(variant, across, whet_choose(variant, whet_at(across, "tile"), WHET_VALUES(16, 32, 64, 128), width));
    whet_split(variant, along, whet_choose(variant, whet_at(along, "tile"), WHET_VALUES(32, 64, 128, 256, 512), 256));
    whet_interchange(variant, across);

    const whet_loop *copies[8];
    int staged = 0;
    for (whet_array *const *array = whet_arrays(along); *array && staged < 8; array++) {
        if (!runs_along(*array, across, along))
            continue;
        whet_attempt(variant);
        copies[staged] = whet_stage(variant, across, *array);
        staged += whet_offer(variant, whet_on(*array, "stage"), true);
    }
    offer_threads(variant, device, alone ? tiles : nest);
    offer_lanes(variant, along, large);
    for (int k = 0; k < staged; k++) {
        whet_use_lanes(variant, copies[k], whet_lanes(copies[k]), 1);
        /* A tile's rows are too short for the processor to see where they lead. */
        whet_attempt(variant);
        whet_fetch_ahead(variant, copies[k]);
        whet_offer(variant, whet_at(copies[k], "prefetch"), large);
    }
}

WHET_SPECIALIZER(transposition, WHET_NEST, applies, specialize);
