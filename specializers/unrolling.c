/* Short loops inside a long one, as over a filter's taps or a point's coordinates, cannot fill a vector. Written out,
 * they leave the long loop innermost. */
#include "specializers/cpu.h"
#include "specializers/products.h"

enum { SHORTEST_ROW = 32 };

static bool is_window(const whet_loop *loop)
{
    return whet_trips(loop) <= WIDEST_WINDOW && has_only_windows(loop);
}

static bool holds_product(const whet_device *device, const whet_loop *loop)
{
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (holds_product(device, *inner))
            return true;
    return whet_is_innermost(loop) && product_around(device, loop).count;
}

static void unroll_inside(whet_variant *variant, const whet_loop *loop)
{
    for (const whet_loop *inner = whet_inner_loops(loop)[0], *next; inner; inner = next) {
        next = whet_next(inner);
        unroll_inside(variant, inner);
        whet_unroll(variant, inner);
    }
}

static bool fills_vectors(const whet_loop *loop)
{
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (fills_vectors(*inner))
            return true;
    return whet_is_innermost(loop) && whet_is_parallel(loop) && whet_trips(loop) % 4 == 0;
}

/* Bins gain nothing from lanes. */
static bool scatters(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_writes(loop, *array) && whet_stride_of(loop, *array) == WHET_FAR)
            return whet_has_bins(loop);
    return false;
}

static void visit(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    for (; loop; loop = whet_next(loop)) {
        if (whet_is_innermost(loop) || is_window(loop))
            continue;
        if (!has_only_windows(loop)) {
            visit(variant, device, whet_inner_loops(loop)[0]);
        } else if (whet_trips(loop) >= SHORTEST_ROW && !holds_product(device, loop)) {
            bool preferred = !fills_vectors(loop) && !scatters(loop);
            whet_attempt(variant);
            unroll_inside(variant, loop);
            whet_offer(variant, whet_at(loop, "unroll"), preferred);
        }
    }
}

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    visit(variant, whet_device_of(region), whet_outermost(region));
}

WHET_SPECIALIZER(unrolling, WHET_REGION, applies, specialize);
