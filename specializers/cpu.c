#include "specializers/cpu.h"

#include <limits.h>

enum { MOST_COPIES = 8, WORTH_THREADS = 50000, USUAL_CACHE = 512 << 10, MOST_CACHE_A_CORE = 16 << 20 };

/* The C library maps a larger draft anew for each call, and its page faults cost more than it saves. */
enum { LARGEST_TILE = 256, TILES_A_CORE = 32, MOST_DRAFTED = 2 << 20 };

bool can_spread(const whet_loop *loop)
{
    return whet_is_parallel(loop) || whet_is_reduction(loop);
}

bool has_lanes(const whet_loop *loop)
{
    return whet_lockstep_limit(loop) > 1;
}

bool accumulates(const whet_loop *loop)
{
    return whet_is_reduction(loop) ||
           (whet_is_innermost(loop) && !whet_is_parallel(loop) && whet_is_parallel(whet_parent(loop)));
}

bool has_only_windows(const whet_loop *loop)
{
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (whet_trips(*inner) > WIDEST_WINDOW || !has_only_windows(*inner))
            return false;
    return true;
}

/* How many ranges each thread takes; 0 for no threads. */
static int choose_ranges(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    bool few = whet_trips(loop) < 2L * whet_cores(device) && !whet_is_innermost(loop);
    int preferred = few ? 0 : whet_is_uneven(loop) ? 16 : 1;
    /* Too little work stays on one thread at run time anyway, and then there is nothing to measure. */
    if (whet_operations(loop) < WORTH_THREADS)
        return whet_parent(loop) ? 0 : preferred;
    return whet_choose(variant, whet_at(loop, "ranges"), WHET_VALUES(0, 1, 4, 16), preferred);
}

void offer_threads(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    int ranges = whet_cores(device) > 1 && can_spread(loop) ? choose_ranges(variant, device, loop) : 0;
    if (ranges) {
        whet_attempt(variant);
        whet_reassociate_across(variant, loop);
        whet_use_threads(variant, loop, ranges);
        if (whet_keep(variant))
            return;
    }
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        offer_threads(variant, device, *inner);
}

/* The powers of two from `least` to `most`, and 1. `values` has room for them. */
static whet_values powers(int *values, int least, int most)
{
    int count = 0;
    values[count++] = 1;
    for (int value = least > 2 ? least : 2; value <= most; value *= 2)
        values[count++] = value;
    return (whet_values){values, count};
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Whether a loop around it comes back to what it stores, or something beside it reads that. A loop over tiles stands in
 * no subscript, but is parallel. */
static bool stores_are_needed_soon(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        for (const whet_loop *outer = whet_parent(loop); outer && whet_writes(loop, *array); outer = whet_parent(outer))
            if (whet_reads(outer, *array) || (whet_stride_of(outer, *array) == WHET_FIXED && !whet_is_parallel(outer)))
                return true;
    return false;
}

void offer_lanes(whet_variant *variant, const whet_loop *loop, bool large)
{
    int limit = can_spread(loop) ? INT_MAX : whet_lockstep_limit(loop), values[8];
    if (limit == 1 || whet_trips(loop) == 1)
        return;
    int full = smaller(whet_lanes(loop), limit);
    int fewest = smaller(full / 2, 4); /* for short rows, however narrow their numbers */
    int preferred = full;
    while (preferred > whet_trips(loop) && preferred > 1)
        preferred = preferred > fewest ? preferred / 2 : 1;
    int lanes = whet_choose(variant, whet_at(loop, "lanes"), powers(values, fewest, full > 2 ? full : 2), preferred);

    /* One accumulator would wait on its own additions. But copies that are set apart below each follow every array, and
     * eight such streams are slower than four. */
    whet_array *const *arrays = whet_arrays(loop);
    bool has_two_streams = large && !whet_parent(loop) && arrays[0] && arrays[1] && !arrays[2];
    int chains = limit < INT_MAX || whet_is_parallel(loop) || has_two_streams ? 2 : 4;
    int copies = whet_choose(variant, whet_at(loop, "copies"), powers(values, 2, smaller(MOST_COPIES, limit / lanes)),
                             whet_trips(loop) < 4L * chains * lanes ? 1 : chains);
    whet_attempt(variant);
    if (lanes * copies > 1 && limit == INT_MAX)
        whet_reassociate_across(variant, loop);
    whet_use_lanes(variant, loop, lanes, copies);
    if (!whet_keep(variant))
        return;

    whet_attempt(variant);
    whet_stream_stores(variant, loop);
    bool streams =
        whet_offer(variant, whet_at(loop, "stream"), large && whet_trips(loop) >= 128 && !stores_are_needed_soon(loop));

    /* A core that follows only one or two arrays does not keep memory busy. */
    if (whet_parent(loop))
        return;
    whet_attempt(variant);
    whet_set_copies_apart(variant, loop);
    whet_offer(variant, whet_at(loop, "apart"), large && !streams && arrays[0] && (!arrays[1] || !arrays[2]));
}

static bool may_gather(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array && whet_is_innermost(loop); array++)
        if (whet_stride_of(loop, *array) == WHET_FAR)
            return true;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (may_gather(*inner))
            return true;
    return false;
}

void offer_draft(whet_variant *variant, const whet_device *device, const whet_loop *nest)
{
    if (!may_gather(nest))
        return;
    long rows = whet_trips(nest), tile = LARGEST_TILE;
    while (tile > 1 && rows < TILES_A_CORE * tile * whet_cores(device))
        tile /= 2;
    whet_attempt(variant);
    whet_draft_results(variant, nest, (int)tile);
    whet_offer(variant, whet_at(nest, "draft"),
               whet_bytes(nest) > whet_cores(device) * second_cache(device) && rows <= MOST_DRAFTED);
}

long second_cache(const whet_device *device)
{
    return whet_cache_bytes(device, 2) ? whet_cache_bytes(device, 2) : USUAL_CACHE;
}

bool outgrows_caches(const whet_device *device, const whet_loop *nest)
{
    /* The last level is often shared with cores that this process does not see. */
    long last = whet_cache_bytes(device, 3), share = (long)MOST_CACHE_A_CORE * whet_cores(device);
    return whet_bytes(nest) > (last && last < share ? last : share);
}
