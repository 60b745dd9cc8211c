/* Offers each rewrite of each loop's arithmetic. Most are off until the tuner finds that they pay. */
#include "specializers/cpu.h"

enum { LONG_ROW = 128 };

static void offer(whet_variant *variant, const whet_loop *loop, void (*pass)(whet_variant *, const whet_loop *),
                  const char *name, bool preferred)
{
    whet_attempt(variant);
    pass(variant, loop);
    whet_offer(variant, whet_at(loop, name), preferred);
}

static bool reads_along(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_stride_of(loop, *array) > WHET_CONTIGUOUS)
            return false;
    return true;
}

/* Whether there is no better way to speed up a search: independent rows can take a lane each, but then gather. */
static bool searches_alone(const whet_region *region, const whet_loop *loop)
{
    const whet_loop *rows = whet_parent(loop);
    return !rows || (!whet_is_opencl(whet_device_of(region)) && whet_trips(loop) >= LONG_ROW &&
                     (!can_spread(rows) || (whet_trips(loop) >= 2L * LONG_ROW && reads_along(loop))));
}

static bool applies(const whet_region *region)
{
    return whet_outermost(region);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++) {
        if (!whet_is_innermost(*loop))
            continue;
        /* Only a loop that must run in order waits for its longest chain. */
        bool serial = !whet_is_parallel(*loop) && !whet_is_reduction(*loop) && !has_lanes(*loop);
        offer(variant, *loop, whet_factor, "factor", false);
        offer(variant, *loop, whet_expand, "expand", false);
        offer(variant, *loop, whet_factor_out, "factor_out", false);
        offer(variant, *loop, whet_balance, "balance", serial);
        offer(variant, *loop, whet_refine_roots, "refine_roots", !serial);

        /* Until it is split, a search may read its best key again from anywhere. */
        bool alone = searches_alone(region, *loop);
        whet_attempt(variant);
        whet_split_search(variant, *loop);
        whet_offer(variant, whet_at(*loop, "split_search"), alone || searches_alone(region, *loop));
    }
}

WHET_SPECIALIZER(algebra, WHET_REGION, applies, specialize);
