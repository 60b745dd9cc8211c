/* A window that is clamped or wrapped at the ends of a row is plain for all the points between, which are peeled apart.
 */
#include "specializers/stencil_lanes.h"

enum { WORTH_PEELING = 64 };

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (whet_loop *const *row = whet_loops(region); *row; row++) {
        if (!is_row_of_windows(*row))
            continue;
        long all = whet_trips(*row);
        whet_attempt(variant);
        whet_peel(variant, *row);
        whet_offer(variant, whet_at(*row, "peel"), all >= WORTH_PEELING && whet_trips(*row) >= all / 4 * 3);
    }
}

WHET_SPECIALIZER(borders, WHET_REGION, applies, specialize);
