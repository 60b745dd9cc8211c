/* Sums along rows whose lengths are in the data. Threads take ranges of rows as they become free, which evens out their
 * work. Such rows are mostly short and gather their operands one by one, so vectors are narrow, and the last is padded.
 */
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

static void use_lanes(whet_variant *variant, const whet_loop *loop, int lanes, int copies)
{
    whet_attempt(variant);
    if (lanes * copies > 1)
        whet_reassociate_across(variant, loop);
    whet_use_lanes(variant, loop, lanes, copies);
    whet_keep(variant);
}

/* Padding moves loops, so it comes for all the rows before any is scheduled. */
static void specialize_from(whet_variant *variant, const whet_region *region, whet_loop *const *loops)
{
    const whet_loop *row = *loops, *last = 0;
    if (!row) {
        offer_threads(variant, whet_device_of(region), whet_outermost(region));
        return;
    }
    if (!is_sparse_row(row)) {
        specialize_from(variant, region, loops + 1);
        if (whet_is_innermost(row))
            offer_lanes(variant, row, false);
        return;
    }
    int full = whet_lanes(row);
    whet_values widths = WHET_VALUES(1, 2, 4, 8);
    widths.count = full < 4 ? 2 : full < 8 ? 3 : 4;
    int lanes = whet_choose(variant, whet_at(row, "lanes"), widths, 4);
    int copies = whet_choose(variant, whet_at(row, "copies"), WHET_VALUES(1, 2, 4), 1);
    if (lanes > 1) {
        whet_attempt(variant);
        last = whet_pad(variant, row, lanes);
        last = whet_offer(variant, whet_at(row, "pad"), true) ? last : 0;
    }
    specialize_from(variant, region, loops + 1);
    use_lanes(variant, row, lanes, copies);
    if (last)
        use_lanes(variant, last, lanes, 1);
    whet_attempt(variant);
    whet_fetch_ahead(variant, row);
    whet_offer(variant, whet_at(row, "prefetch"),
               whet_bytes(whet_outermost(region)) > second_cache(whet_device_of(region)));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    specialize_from(variant, region, whet_loops(region));
    offer_draft(variant, whet_device_of(region), whet_outermost(region));
}

WHET_SPECIALIZER(sparse, WHET_NEST, applies, specialize);
