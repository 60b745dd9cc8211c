/* Nests that hand large temporaries to each other, as the stages of an image filter do. They run a few rows at a time,
 * so that only the first reads from memory and only the last writes to it. */
#include "specializers/pipeline.h"

#include "specializers/cpu.h"
#include "specializers/stencil_lanes.h"

enum { MOST_STAGES = 16 };

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region)) && whet_temporaries(region)[0];
}

static bool can_tile(whet_variant *variant, const whet_loop *first, const whet_loop *last)
{
    whet_attempt(variant);
    bool can = whet_compute_per_tile(variant, first, last, 1, 1) != 0;
    whet_undo(variant);
    return can;
}

static bool fills_temporary(const whet_region *region, const whet_loop *loop)
{
    for (whet_array *const *temporary = whet_temporaries(region); *temporary; temporary++)
        if (whet_writes(loop, *temporary))
            return true;
    return false;
}

/* The last nest of the longest pipeline that starts here, or null. */
static const whet_loop *find_last(whet_variant *variant, const whet_region *region, const whet_loop *first)
{
    const whet_loop *last = 0, *stage = first;
    for (int count = 1; count < MOST_STAGES && fills_temporary(region, stage) && !is_dense(stage); count++) {
        stage = whet_next(stage);
        last = stage && !is_dense(stage) && can_tile(variant, first, stage) ? stage : last;
    }
    return last;
}

bool feeds_pipeline(whet_variant *variant, const whet_region *region, const whet_array *temporary)
{
    for (whet_loop *const *nest = whet_nests(region); *nest && applies(region); nest++)
        if (whet_writes(*nest, temporary))
            return find_last(variant, region, *nest);
    return false;
}

/* Returns the loop that stands in the place of the nests, or else `first`. */
static const whet_loop *offer_pipeline(whet_variant *variant, const whet_device *device, const whet_loop *first,
                                       const whet_loop *last)
{
    long cache = second_cache(device);
    if (!whet_choose(variant, whet_at(last, "pipeline"), WHET_VALUES(0, 1), whet_bytes(first) > cache))
        return first;
    bool large = outgrows_caches(device, last);
    int rows = whet_is_innermost(last) || whet_bytes(last) < 256 * whet_trips(last)
                   ? whet_choose(variant, whet_at(last, "tile"), WHET_VALUES(256, 1024, 4096, 16384), 1024)
                   : whet_choose(variant, whet_at(last, "tile"), WHET_VALUES(1, 2, 4, 8, 16), 4);
    int bands = whet_choose(variant, whet_at(last, "bands"), WHET_VALUES(1, 2, 4), 1);
    const whet_loop *band = whet_compute_per_tile(variant, first, last, rows, bands);
    for (const whet_loop *stage = first; stage; stage = whet_next(stage))
        offer_row_lanes(variant, stage, large && stage == last);
    return band;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (const whet_loop *nest = whet_outermost(region); nest; nest = whet_next(nest)) {
        const whet_loop *last = find_last(variant, region, nest);
        nest = last ? offer_pipeline(variant, whet_device_of(region), nest, last) : nest;
    }
}

WHET_SPECIALIZER(pipeline, WHET_REGION, applies, specialize);
