/* The general search for a nest that is no product: any two of its outer loops may swap, and any loop may be cut into
 * strips that go through the loops around it one at a time. Strips of two loops make tiles.
 *
 * Either is the default where it brings a parallel loop outside one that runs in order. Threads then start once, and
 * each keeps its own data in its cache. */
#include "specializers/cpu.h"
#include "specializers/products.h"

enum { MOST_LOOPS = 32, WORTH_TILES = 1000000, NARROWEST = 32, STRIPS_A_CORE = 2 };

static bool runs_along_memory(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_stride_of(loop, *array) == WHET_CONTIGUOUS)
            return true;
    return false;
}

static bool is_in_threads(const whet_loop *loop)
{
    for (const whet_loop *outer = whet_parent(loop); outer; outer = whet_parent(outer))
        if (can_spread(outer))
            return true;
    return false;
}

static bool lacks_threads_outside(const whet_loop *loop)
{
    return whet_is_parallel(loop) && !is_in_threads(loop);
}

/* Returns whether it got past any. */
static bool move_outwards(whet_variant *variant, const whet_loop *loop)
{
    for (bool moved = false;; moved = true) {
        const whet_loop *outer = whet_parent(loop);
        if (!outer)
            return moved;
        whet_attempt(variant);
        whet_isolate(variant, outer, loop);
        whet_interchange(variant, outer);
        if (!whet_keep(variant))
            return moved;
    }
}

static void offer_swap(whet_variant *variant, const whet_loop *loop)
{
    const whet_loop *outer = whet_parent(loop);
    if (whet_is_innermost(loop) || !whet_is_perfect(outer))
        return;
    bool needed = lacks_threads_outside(loop) && !runs_along_memory(loop);
    whet_attempt(variant);
    whet_interchange(variant, outer);
    whet_offer(variant, whet_at(loop, "outwards"), needed && whet_is_parallel(loop));
}

/* Columns go a few vectors at a time. A row is cut no finer than the threads need, since memory likes long runs. */
static int preferred_width(const whet_device *device, const whet_loop *loop)
{
    long width =
        whet_is_innermost(loop) ? whet_trips(loop) / STRIPS_A_CORE / whet_cores(device) : 4L * whet_lanes(loop);
    return width < NARROWEST ? NARROWEST : width < 1 << 20 ? (int)width : 1 << 20;
}

static void offer_strips(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    static const int WIDTHS[] = {0, NARROWEST, 64, 128, 256, 512, 1024, 4096};
    whet_values widths = {WIDTHS, 1};
    while (widths.count < (int)(sizeof WIDTHS / sizeof *WIDTHS) && 2L * WIDTHS[widths.count] <= whet_trips(loop))
        widths.count++;
    if (widths.count == 1 || !whet_parent(loop))
        return;
    bool needed = lacks_threads_outside(loop);
    if (!needed && whet_bytes(loop) <= whet_cache_bytes(device, 1))
        return;

    whet_attempt(variant);
    const whet_loop *strips = whet_split(variant, loop, NARROWEST);
    bool moves = move_outwards(variant, strips);
    needed = needed && moves && whet_is_parallel(strips);
    whet_undo(variant);
    int width =
        moves ? whet_choose(variant, whet_at(loop, "strip"), widths, needed ? preferred_width(device, loop) : 0) : 0;
    if (!width)
        return;
    whet_attempt(variant);
    move_outwards(variant, whet_split(variant, loop, width));
    whet_keep(variant);
}

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region));
}

/* Lists the loops inside `loop`, outer ones first. Returns false for a product, and for more than there is room for. */
static bool list_inner_loops(const whet_device *device, const whet_loop *loop, const whet_loop **loops, int *count)
{
    if (whet_is_innermost(loop))
        return !product_around(device, loop).count;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++) {
        if (*count == MOST_LOOPS)
            return false;
        loops[(*count)++] = *inner;
        if (!list_inner_loops(device, *inner, loops, count))
            return false;
    }
    return true;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    for (const whet_loop *nest = whet_outermost(region), *next; nest; nest = next) {
        next = whet_next(nest);
        const whet_loop *loops[MOST_LOOPS];
        int count = 0;
        if (whet_is_innermost(nest) || whet_operations(nest) < WORTH_TILES ||
            !list_inner_loops(device, nest, loops, &count))
            continue;
        for (int k = 0; k < count; k++) {
            offer_swap(variant, loops[k]);
            offer_strips(variant, device, loops[k]);
        }
    }
}

WHET_SPECIALIZER(tiling, WHET_REGION, applies, specialize);
