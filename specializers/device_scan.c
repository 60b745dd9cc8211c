/* Running sums, products and extremes, on an OpenCL device. A work-group scans a row if there are independent ones. A
 * long loop that stands alone is read twice: groups total its blocks, one group scans those totals, and groups then
 * scan each block from there. */
#include "device_grid.h"
#include "device_reduction.h"

enum { SHORTEST = 64, WORTH_BLOCKS = 1 << 14, BLOCKS_A_CORE = 32, LONGEST_ROUND = 1 << 27 };

typedef struct {
    int items, lanes, copies;
} Share;

static bool is_long_scan(const whet_loop *loop)
{
    return whet_trips(loop) >= SHORTEST && whet_is_scan(loop);
}

/* The only loop in a row, if that is a scan along memory. */
static const whet_loop *scan_in_row(const whet_loop *row)
{
    whet_loop *const *inner = whet_inner_loops(row);
    return inner[0] && !inner[1] && is_long_scan(inner[0]) && contiguity(inner[0]) > contiguity(row) &&
                   whet_is_parallel(row)
               ? inner[0]
               : 0;
}

static Share choose_share(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    Share share = {.lanes = choose_power(variant, whet_at(loop, "lanes"), 1, 16,
                                         has_stride(loop, WHET_FAR) ? 1 : whet_lanes(loop))};
    long runs = whet_trips(loop) / share.lanes, usual = whet_is_gpu(device) ? USUAL_GROUP : 4;
    int room = whet_largest_group(device) < 2 * USUAL_GROUP ? whet_largest_group(device) : 2 * USUAL_GROUP;
    share.items = choose_power(variant, whet_at(loop, "items"), usual / 8, room, runs < usual ? runs : usual);
    share.copies = choose_power(variant, whet_at(loop, "copies"), 1, 4, whet_is_gpu(device) ? runs / share.items : 1);
    return share;
}

static void scan_in_blocks(whet_variant *variant, const whet_device *device, const whet_loop *loop, Share share)
{
    long trips = whet_trips(loop) < LONGEST_ROUND ? whet_trips(loop) : LONGEST_ROUND,
         tile = (long)share.items * share.lanes * share.copies, usual = trips / BLOCKS_A_CORE / whet_cores(device);
    int size = choose_power(variant, whet_at(loop, "block"), usual / 8 > tile ? usual / 8 : tile,
                            8 * usual > tile ? 8 * usual : tile, usual);
    const whet_loop *terms = whet_split_scan(variant, loop, size, (int)((trips + size - 1) / size)),
                    *totals = whet_parent(terms);
    whet_reassociate_across(variant, terms);
    whet_use_groups(variant, totals, share.items);
    whet_use_items(variant, terms, 1, 1);
    whet_use_lanes(variant, terms, share.lanes, 1);
    whet_scan_in_group(variant, whet_next(totals), share.items, share.lanes, share.copies);
    whet_use_groups(variant, whet_parent(loop), share.items);
}

static void map(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    const whet_loop *scan = whet_is_innermost(loop) ? loop : scan_in_row(loop);
    whet_attempt(variant);
    whet_carry_elements(variant, scan);
    whet_keep(variant);
    Share share = choose_share(variant, device, scan);
    if (scan != loop)
        whet_use_groups(variant, loop, share.items);
    else if (whet_trips(scan) >= WORTH_BLOCKS)
        scan_in_blocks(variant, device, scan, share);
    whet_scan_in_group(variant, scan, share.items, share.lanes, share.copies);
}

static bool suits(const whet_device *device, const whet_loop *loop)
{
    (void)device;
    return whet_is_innermost(loop) ? is_long_scan(loop) : scan_in_row(loop) != 0;
}

static const Mapping SCANS = {suits, map};

static bool applies(const whet_region *region)
{
    return has_loop_for(region, &SCANS);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule_on_device(variant, whet_device_of(region), whet_outermost(region), &SCANS);
}

WHET_SPECIALIZER(device_scan, WHET_NEST, applies, specialize);
