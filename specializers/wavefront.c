/* Nests in which each point waits for its neighbours in both loops. Skewed, several rows go on at once in each core,
 * and several bands of rows on threads. */
#include "specializers/cpu.h"

enum { FEWEST_ROWS = 8, FEWEST_COLUMNS = 64 };

static bool needs_skewing(const whet_loop *rows)
{
    whet_loop *const *inner = whet_inner_loops(rows);
    return inner[0] && !inner[1] && whet_is_innermost(inner[0]) && whet_trips(rows) >= FEWEST_ROWS &&
           whet_trips(inner[0]) >= FEWEST_COLUMNS && !can_spread(inner[0]) && !has_lanes(inner[0]) &&
           whet_row_lag(rows);
}

/* A loop further out that can take the threads does better. */
static bool holds_wavefront(const whet_loop *loop)
{
    if (whet_is_innermost(loop) || can_spread(loop))
        return false;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (holds_wavefront(*inner))
            return true;
    return needs_skewing(loop);
}

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region)) && holds_wavefront(whet_outermost(region));
}

static void offer_skewing(whet_variant *variant, const whet_loop *rows)
{
    int together = whet_choose(variant, whet_at(rows, "together"), WHET_VALUES(1, 2, 4, 8), 4);
    int height = whet_choose(variant, whet_at(rows, "tile"), WHET_VALUES(16, 32, 64, 128), 32);
    whet_skew_rows(variant, rows, together, height);
    if (together == 1)
        return;
    whet_attempt(variant);
    whet_use_lanes(variant, rows, 1, together);
    whet_offer(variant, whet_at(rows, "unroll"), true);
}

static void schedule(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    if (!holds_wavefront(loop)) {
        offer_threads(variant, device, loop);
        offer_vectors(variant, loop, false);
    } else if (needs_skewing(loop)) {
        offer_skewing(variant, loop);
    } else {
        for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
            schedule(variant, device, *inner);
    }
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule(variant, whet_device_of(region), whet_outermost(region));
}

WHET_SPECIALIZER(wavefront, WHET_NEST, applies, specialize);
