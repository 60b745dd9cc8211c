/* Loops that accumulate into bins that the data pick. Each thread has its own bins, and iterations run several at a
 * time. Keys that take arithmetic are computed ahead in lanes. Otherwise, if the bins are few, those iterations each
 * have a set too. */
#include "specializers/cpu.h"

#include <limits.h>

/* In runs of the innermost body. A tile must outweigh the clearing and folding of its sets. */
enum { FEWEST = 4096, WORTH_SETS = 1 << 15, SMALLEST_TILE = 1 << 14, LARGEST_TILE = 1 << 17 };

/* More sets than the usual pay only for long runs of equal keys. */
enum { USUAL_SETS = 2, MOST_SETS = 8, MOST_CHANNELS = 4, KEYS_A_TILE = 256, COSTLY_KEY = 4 };

/* Fewer keys are still in the cache after their inspection. */
enum { USUAL_GUESS = 4096, WORTH_A_GUESS = 1 << 19 };

/* Whether the loop has just a short one inside it, which goes through separate bins, as for a pixel's colours. */
static bool has_channels(const whet_loop *loop)
{
    whet_loop *const *inner = whet_inner_loops(loop);
    return inner[0] && !inner[1] && whet_is_innermost(inner[0]) && whet_trips(inner[0]) <= MOST_CHANNELS &&
           whet_is_parallel(inner[0]);
}

/* The first loop with bins, in or at `loop`, that is innermost but for channels; or null. */
static const whet_loop *counting_loop(const whet_loop *loop)
{
    if (whet_is_innermost(loop) || has_channels(loop))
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

/* Returns the loop that computes the keys, or null if they stay where they are. */
static const whet_loop *offer_keys(whet_variant *variant, const whet_loop *counting)
{
    if (whet_trips(counting) < KEYS_A_TILE / 4)
        return 0;
    whet_attempt(variant);
    const whet_loop *keys = whet_stage_keys(variant, counting, KEYS_A_TILE);
    bool costly = whet_operations(keys) >= COSTLY_KEY * whet_trips(keys);
    return whet_offer(variant, whet_at(counting, "keys"), costly) ? keys : 0;
}

static void offer_sets(whet_variant *variant, const whet_device *device, const whet_loop *counting)
{
    const whet_loop *filling = filling_loop(counting);
    long all = runs(counting, filling), tile = LARGEST_TILE;
    while (tile > SMALLEST_TILE && all < 8 * tile * whet_cores(device))
        tile /= 2;
    int values[5] = {0}, count = 1, size = (int)((tile * whet_trips(filling) + all - 1) / all);
    for (int sets = 1; sets <= MOST_SETS; sets *= 2) {
        whet_attempt(variant);
        if (whet_copy_bins(variant, filling, size, sets))
            values[count++] = sets;
        whet_undo(variant);
    }
    int sets =
        whet_choose(variant, whet_at(filling, "sets"), (whet_values){values, count}, all < WORTH_SETS ? 0 : USUAL_SETS);
    if (sets)
        whet_copy_bins(variant, filling, size, sets);
}

static bool allows_guess(whet_variant *variant, const whet_loop *filling)
{
    whet_attempt(variant);
    whet_attempt(variant);
    whet_guess_bins(variant, filling, USUAL_GUESS);
    bool possible = whet_keep(variant);
    whet_undo(variant);
    return possible;
}

/* A wrong guess costs a pass, and a large one its clearing and folding. */
static void offer_guess(whet_variant *variant, const whet_loop *counting)
{
    const whet_loop *filling = filling_loop(counting);
    if (!allows_guess(variant, filling))
        return;
    int count = whet_choose(variant, whet_at(filling, "guess"), WHET_VALUES(0, 256, 4096, 16384, 65536),
                            runs(counting, filling) >= WORTH_A_GUESS ? USUAL_GUESS : 0);
    if (count)
        whet_guess_bins(variant, filling, count);
}

static void unroll(whet_variant *variant, const whet_loop *loop, int copies)
{
    whet_attempt(variant);
    if (copies > 1)
        whet_reassociate_across(variant, loop);
    whet_use_lanes(variant, loop, 1, copies);
    whet_keep(variant);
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
    const whet_loop *channels = whet_inner_loops(counting)[0];
    whet_loop *const *loops = whet_loops(region);
    offer_guess(variant, counting);
    const whet_loop *keys = channels ? 0 : offer_keys(variant, counting);
    if (!keys && !channels)
        offer_sets(variant, device, counting);
    while (whet_parent(nest))
        nest = whet_parent(nest);
    offer_threads(variant, device, nest);
    for (; *loops; loops++)
        if (*loops != counting && *loops != channels && whet_is_innermost(*loops))
            offer_lanes(variant, *loops, false);
    if (keys)
        offer_lanes(variant, keys, false);
    if (channels)
        unroll(variant, channels, (int)whet_trips(channels));
    else
        unroll(variant, counting, whet_choose(variant, whet_at(counting, "copies"), WHET_VALUES(1, 2, 4, 8), 4));
}

WHET_SPECIALIZER(histogram, WHET_NEST, applies, specialize);
