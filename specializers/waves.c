/* Triangular nests in which each entry of a table sums over rows and columns that are finished: factorizations, and
 * dynamic programs over intervals. Tiles keep those in the cache, and threads take the tiles of one wave. */
#include "specializers/cpu.h"
#include "specializers/products.h"

enum { FEWEST_ROWS = 128, SHORTEST_SUM = 32, RANGES = 16 };

static bool goes_down_a_column(const whet_loop *sum)
{
    whet_stride worst;
    arrays_along(sum, sum, &worst);
    return worst == WHET_FAR;
}

/* The most that one entry reads; 0 if no sum is long. Also 0 if one goes down a column: lanes then do better across
 * whole rows. */
static long entry_bytes(const whet_loop *rows)
{
    long most = 0;
    for (whet_loop *const *columns = whet_inner_loops(rows); *columns; columns++)
        for (whet_loop *const *sum = whet_inner_loops(*columns); *sum; sum++) {
            if (whet_trips(*columns) < FEWEST_ROWS || whet_trips(*sum) < SHORTEST_SUM)
                continue;
            if (goes_down_a_column(*sum))
                return 0;
            most = whet_bytes(*sum) > most ? whet_bytes(*sum) : most;
        }
    return most;
}

static bool applies(const whet_region *region)
{
    const whet_loop *rows = whet_outermost(region);
    return !whet_is_opencl(whet_device_of(region)) && whet_trips(rows) >= FEWEST_ROWS && whet_is_uneven(rows) &&
           entry_bytes(rows) && !can_spread(rows) && whet_allows_waves(rows);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    const whet_loop *rows = whet_outermost(region);
    /* A tile's columns should take a quarter of the second cache, and each is half of what an entry reads. */
    long bytes = entry_bytes(rows), fit = bytes ? second_cache(device) / 2 / bytes : 0;
    int width = whet_choose(variant, whet_at(rows, "width"), WHET_VALUES(8, 16, 32, 64, 128), fit < 32 ? (int)fit : 32);
    long share = whet_trips(rows) / 4 / whet_cores(device);
    int height =
        whet_choose(variant, whet_at(rows, "height"), WHET_VALUES(8, 16, 32, 64, 128), share < 32 ? (int)share : 32);
    const whet_loop *bands = whet_tile_in_waves(variant, rows, height, width);
    if (whet_cores(device) > 1) {
        whet_attempt(variant);
        whet_use_threads(variant, bands, RANGES);
        whet_offer(variant, whet_at(bands, "threads"), true);
    }
    for (whet_loop *const *inner = whet_inner_loops(rows); *inner; inner++)
        offer_vectors(variant, *inner, false);
}

WHET_SPECIALIZER(waves, WHET_NEST, applies, specialize);
