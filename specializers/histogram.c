/* Loops that accumulate into bins that the data pick. Each thread has its own bins, and iterations run several at a
 * time. Where the bins are few, those iterations each have a set too. */
#include "specializers/cpu.h"

#include <limits.h>

/* In runs of the innermost body. A tile must outweigh the clearing and folding of its sets. */
enum { FEWEST = 4096, WORTH_SETS = 1 << 15, SMALLEST_TILE = 1 << 14, LARGEST_TILE = 1 << 17, MOST_SETS = 8 };

/* The first innermost loop with bins, in or at `loop`; or null. */
static const whet_loop *counting_loop(const whet_loop *loop)
{
    if (whet_is_innermost(loop))
        return whet_has_bins(loop) ? loop : 0;
    const whet_loop *found = 0;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner && !found; inner++)
        found = counting_loop(*inner);
    return found;
}

/* The outermost loop through which it fills the same bins. */
static const whet_loop *filling_loop(const whet_loop *counting)
{
    while (whet_has_bins(whet_parent(counting)))
        counting = whet_parent(counting);
    return counting;
}

/* How often the body of `counting` runs in one run of `filling`. */
static long runs(const whet_loop *counting, const whet_loop *filling)
{
    double product = (double)whet_trips(filling);
    for (; counting != filling; counting = whet_parent(counting))
        product *= (double)whet_trips(counting);
    return product < INT_MAX ? (long)product : INT_MAX;
}

/* Returns the loop over the tiles, or null if the loop stays whole. */
static const whet_loop *offer_sets(whet_variant *variant, const whet_device *device, const whet_loop *counting)
{
    const whet_loop *filling = filling_loop(counting);
    long all = runs(counting, filling), tile = LARGEST_TILE;
    while (tile > SMALLEST_TILE && all < 8 * tile * whet_cores(device))
        tile /= 2;
    int values[4] = {0}, count = 1, size = (int)((tile * whet_trips(filling) + all - 1) / all);
    for (int sets = 2; sets <= MOST_SETS; sets *= 2) {
        whet_attempt(variant);
        if (whet_copy_bins(variant, filling, size, sets))
            values[count++] = sets;
        whet_undo(variant);
    }
    int preferred = all < WORTH_SETS ? 0 : whet_trips(counting) < 4L * MOST_SETS ? 2 : MOST_SETS;
    int sets = whet_choose(variant, whet_at(filling, "sets"), (whet_values){values, count}, preferred);
    return sets ? whet_copy_bins(variant, filling, size, sets) : 0;
}

static bool applies(const whet_region *region)
{
    const whet_loop *counting = whet_is_opencl(whet_device_of(region)) ? 0 : counting_loop(whet_outermost(region));
    return counting && runs(counting, filling_loop(counting)) >= FEWEST;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    const whet_loop *nest = whet_outermost(region), *counting = counting_loop(nest);
    whet_loop *const *loops = whet_loops(region);
    const whet_loop *tiles = offer_sets(variant, device, counting);
    offer_threads(variant, device, tiles && !whet_parent(tiles) ? tiles : nest);
    for (; *loops; loops++)
        if (*loops != counting && whet_is_innermost(*loops))
            offer_lanes(variant, *loops, false);
    if (tiles)
        return;
    int copies = whet_choose(variant, whet_at(counting, "copies"), WHET_VALUES(1, 2, 4, 8), 4);
    whet_attempt(variant);
    if (copies > 1)
        whet_reassociate_across(variant, counting);
    whet_use_lanes(variant, counting, 1, copies);
    whet_keep(variant);
}

WHET_SPECIALIZER(histogram, WHET_NEST, applies, specialize);
