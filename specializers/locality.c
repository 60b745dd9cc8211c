/* A nest that walks down the columns of a table touches a new cache line at every step. The loop that goes along the
 * rows moves inside the others. */
#include "specializers/cpu.h"
#include "specializers/products.h"

static int far_arrays(const whet_loop *loop, const whet_loop *inner)
{
    int count = 0;
    for (whet_array *const *array = whet_arrays(inner); *array; array++)
        count += whet_stride_of(loop, *array) == WHET_FAR;
    return count;
}

static bool goes_along_a_row(const whet_loop *loop, const whet_loop *inner)
{
    for (whet_array *const *array = whet_arrays(inner); *array; array++)
        if (whet_stride_of(loop, *array) == WHET_CONTIGUOUS && whet_stride_of(inner, *array) == WHET_FAR)
            return true;
    return false;
}

/* The nearest loop around `inner` that would jump through fewer arrays; or null. */
static const whet_loop *better_innermost(const whet_loop *inner)
{
    int far = far_arrays(inner, inner);
    for (const whet_loop *outer = whet_parent(inner); outer && far; outer = whet_parent(outer))
        if (far_arrays(outer, inner) < far && (outer == whet_parent(inner) || goes_along_a_row(outer, inner)))
            return outer;
    return 0;
}

static void move_inside(whet_variant *variant, const whet_loop *outer, const whet_loop *inner)
{
    if (whet_parent(inner) != outer)
        move_inside(variant, outer, whet_parent(inner));
    whet_isolate(variant, outer, inner);
    whet_interchange(variant, outer);
}

/* Columns that are gone through again and again are in the cache. Lanes then do better to take one each, and keep its
 * sums in registers, and its data at hand for the next loop down the column. */
static bool suits_lanes_across(const whet_device *device, const whet_loop *outer, const whet_loop *inner)
{
    const whet_loop *around = whet_parent(outer);
    return around && outer == whet_parent(inner) && !far_arrays(outer, outer) && whet_is_parallel(outer) &&
           (!whet_is_parallel(inner) || whet_inner_loops(outer)[1]) && !whet_is_parallel(around) &&
           !whet_is_uneven(outer) && whet_trips(outer) >= 2L * whet_lanes(outer) && !outgrows_caches(device, outer);
}

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    for (whet_loop *const *inner = whet_loops(region); *inner; inner++) {
        const whet_loop *outer = whet_is_innermost(*inner) ? better_innermost(*inner) : 0;
        if (!outer)
            continue;
        bool preferred = whet_trips(*inner) >= 16 && !suits_lanes_across(device, outer, *inner) &&
                         !would_be_product(variant, device, *inner);
        whet_attempt(variant);
        move_inside(variant, outer, *inner);
        whet_offer(variant, whet_at(*inner, "interchange"), preferred);
    }
}

WHET_SPECIALIZER(locality, WHET_REGION, applies, specialize);
