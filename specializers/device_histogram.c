/* Loops that count into bins that the data pick, on an OpenCL device. The backend makes the updates atomic, and gives
 * each group its own copy of a few bins. A group should therefore take many iterations, and a work-item several
 * neighbours at a time, whose keys it loads as one vector. */
#include "device_grid.h"
#include "device_reduction.h"

enum { GROUPS_A_CORE = 8, MOST_COPIES = 16 };

static bool scatters(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_writes(loop, *array) && whet_reads(loop, *array) && whet_stride_of(loop, *array) == WHET_FAR)
            return whet_has_atomic_bins(loop);
    return false;
}

static void map(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    const whet_loop *inner = grid_partner(loop),
                    *rows = inner && whet_trips(inner) >= WARP && scatters(inner) ? loop : 0;
    const whet_loop *along = rows ? inner : loop;
    long trips = whet_trips(along), each = whet_bytes(along) / (trips + 1),
         groups = (long)GROUPS_A_CORE * whet_cores(device);
    /* With its bin, an iteration has less than 8 bytes only if its key is narrow. */
    bool streams = whet_is_innermost(along) && whet_is_gpu(device) && trips >= (long)MOST_COPIES * WARP;
    int copies = choose_power(variant, whet_at(along, "copies"), 1, MOST_COPIES,
                              !streams   ? 1
                              : each < 8 ? MOST_COPIES
                                         : 4);
    long usual = !whet_is_gpu(device) ? 1 : trips / copies < USUAL_GROUP ? trips / copies : USUAL_GROUP;
    int items = choose_power(variant, whet_at(along, "items"), 1, whet_largest_group(device), usual);
    long steps = trips / copies / items + 1, preferred = (rows ? whet_trips(rows) : steps) / groups;
    int depth = choose_power(variant, whet_at(loop, "depth"), preferred / 8, 8 * preferred + 4, preferred);

    whet_reassociate_across(variant, along);
    if (rows) {
        whet_reassociate_across(variant, rows);
        whet_use_items(variant, rows, 1, depth);
    }
    whet_use_items(variant, along, items, rows ? (int)(steps < 1 << 20 ? steps : 1 << 20) : depth);
    whet_attempt(variant);
    whet_use_lanes(variant, along, 1, copies);
    whet_keep(variant);
}

static bool suits(const whet_device *device, const whet_loop *loop)
{
    (void)device;
    return scatters(loop);
}

static const Mapping BINS = {suits, map};

static bool applies(const whet_region *region)
{
    return has_loop_for(region, &BINS);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule_on_device(variant, whet_device_of(region), whet_outermost(region), &BINS);
}

WHET_SPECIALIZER(device_histogram, WHET_NEST, applies, specialize);
