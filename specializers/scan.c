/* Running sums, products and extremes. Lanes scan within each vector. Threads take rows if there are independent ones.
 * Otherwise they go through the loop in rounds that stay in the caches, since a round is read twice: once to total its
 * blocks, and once to scan each from the total of those before it. */
#include "specializers/cpu.h"

enum { SHORTEST = 16, WORTH_THREADS = 1 << 18, BLOCKS = 64, CACHE_A_CORE = 2 << 20 };

static void carry(whet_variant *variant, const whet_loop *loop)
{
    whet_attempt(variant);
    whet_carry_elements(variant, loop);
    whet_keep(variant);
}

static bool goes_in_order(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_writes(loop, *array) && whet_stride_of(loop, *array) > WHET_CONTIGUOUS)
            return false;
    return true;
}

static void offer_scan_lanes(whet_variant *variant, const whet_loop *loop, bool large)
{
    int full = whet_lanes(loop) > 2 ? whet_lanes(loop) : 2;
    int preferred = !goes_in_order(loop) || whet_trips(loop) < full ? 1
                    : whet_trips(loop) < 4L * full                  ? full / 2
                                                                    : full;
    int lanes = whet_choose(variant, whet_at(loop, "lanes"),
                            full > 2 ? WHET_VALUES(1, full / 2, full) : WHET_VALUES(1, 2), preferred);
    if (lanes == 1)
        return;
    whet_attempt(variant);
    whet_scan_in_lanes(variant, loop, lanes);
    if (!whet_keep(variant))
        return;
    whet_attempt(variant);
    whet_stream_stores(variant, loop);
    whet_offer(variant, whet_at(loop, "stream"), large && whet_trips(loop) >= 128);
}

static bool has_free_rows(const whet_device *device, const whet_loop *loop)
{
    for (const whet_loop *outer = whet_parent(loop); outer; outer = whet_parent(outer))
        if (can_spread(outer) && whet_trips(outer) >= whet_cores(device))
            return true;
    return false;
}

/* Returns the loop that totals a block, or null if the loop stays whole. */
static const whet_loop *offer_blocks(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    long trips = whet_trips(loop), each = whet_bytes(loop) / trips + 1;
    long fitting = 2L * CACHE_A_CORE * whet_cores(device) / BLOCKS / each;
    bool pays = whet_cores(device) > 1 && trips >= WORTH_THREADS && !has_free_rows(device, loop);
    int preferred = (int)(fitting < trips / BLOCKS ? fitting : trips / BLOCKS);
    if (whet_cores(device) == 1 || trips < WORTH_THREADS / 8)
        return 0;
    int size =
        whet_choose(variant, whet_at(loop, "block"), WHET_VALUES(0, 512, 4096, 16384, 65536), pays ? preferred : 0);
    if (!size)
        return 0;
    whet_attempt(variant);
    const whet_loop *summing = whet_split_scan(variant, loop, size, BLOCKS);
    whet_use_threads(variant, whet_parent(summing), 1);
    whet_use_threads(variant, whet_parent(loop), 1);
    return whet_keep(variant) ? summing : 0;
}

static bool is_long_scan(const whet_loop *loop)
{
    return whet_trips(loop) >= SHORTEST && whet_is_scan(loop);
}

static bool applies(const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop && !whet_is_opencl(whet_device_of(region)); loop++)
        if (is_long_scan(*loop) && (goes_in_order(*loop) || !has_free_rows(whet_device_of(region), *loop)))
            return true;
    return false;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    const whet_loop *nest = whet_outermost(region);
    bool large = outgrows_caches(device, nest), has_blocks = false;
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++) {
        if (!is_long_scan(*loop)) {
            if (whet_is_innermost(*loop))
                offer_lanes(variant, *loop, large);
            continue;
        }
        carry(variant, *loop);
        const whet_loop *summing = offer_blocks(variant, device, *loop);
        if (summing)
            offer_lanes(variant, summing, false);
        offer_scan_lanes(variant, *loop, large);
        has_blocks = has_blocks || summing;
    }
    if (!has_blocks)
        offer_threads(variant, device, nest);
}

WHET_SPECIALIZER(scan, WHET_NEST, applies, specialize);
