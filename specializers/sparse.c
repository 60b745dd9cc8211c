/* Sums along rows whose lengths are in the data. Threads take ranges of rows as they become free, which evens out their
 * work. Such rows are mostly short and gather their operands one by one, so vectors are narrow. */
#include "specializers/cpu.h"

static bool is_sparse_row(const whet_loop *loop)
{
    return whet_is_innermost(loop) && whet_is_ragged(loop) && whet_is_reduction(loop) && !whet_has_bins(loop);
}

static bool applies(const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop && !whet_is_opencl(whet_device_of(region)); loop++)
        if (is_sparse_row(*loop))
            return true;
    return false;
}

static void offer_narrow_lanes(whet_variant *variant, const whet_loop *row)
{
    int full = whet_lanes(row);
    whet_values widths = WHET_VALUES(1, 2, 4, 8);
    widths.count = full < 4 ? 2 : full < 8 ? 3 : 4;
    int lanes = whet_choose(variant, whet_at(row, "lanes"), widths, 4);
    int copies = whet_choose(variant, whet_at(row, "copies"), WHET_VALUES(1, 2, 4), 1);
    whet_attempt(variant);
    if (lanes * copies > 1)
        whet_reassociate_across(variant, row);
    whet_use_lanes(variant, row, lanes, copies);
    whet_keep(variant);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    offer_threads(variant, whet_device_of(region), whet_outermost(region));
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (is_sparse_row(*loop))
            offer_narrow_lanes(variant, *loop);
        else if (whet_is_innermost(*loop))
            offer_lanes(variant, *loop, false);
}

WHET_SPECIALIZER(sparse, WHET_NEST, applies, specialize);
