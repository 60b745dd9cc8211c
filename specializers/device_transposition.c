/* Two parallel loops that read along one and write along the other, on a GPU. A work-group reads a tile by rows into
 * local memory, and writes it out by rows, so that both sides move whole cache lines. */
#include "device_grid.h"
#include "device_reduction.h"

enum { MOST_STAGED = 2, TILE_BYTES = 256, FEWEST = 16 };

static bool runs_along(const whet_array *array, const whet_loop *along, const whet_loop *across)
{
    return whet_stride_of(along, array) == WHET_CONTIGUOUS && whet_stride_of(across, array) == WHET_FAR;
}

/* Whether the nest writes an array along the first loop, and reads another along the second. */
static bool crosses(const whet_loop *along, const whet_loop *across)
{
    bool writes = false, reads = false;
    for (whet_array *const *array = whet_arrays(along); *array; array++) {
        writes = writes || (whet_writes(along, *array) && runs_along(*array, along, across));
        reads = reads || (!whet_writes(along, *array) && runs_along(*array, across, along));
    }
    return writes && reads;
}

/* The outer of the two loops, which may have one loop over a batch around it; or null. */
static const whet_loop *outer_of_pair(const whet_loop *top)
{
    const whet_loop *outer = whet_is_innermost(grid_partner(top)) ? top : grid_partner(top),
                    *inner = grid_partner(outer);
    return whet_is_innermost(inner) && (crosses(inner, outer) || crosses(outer, inner)) &&
                   whet_trips(outer) >= FEWEST && whet_trips(inner) >= FEWEST && whet_is_parallel(top) &&
                   whet_is_parallel(outer) && whet_is_parallel(inner)
               ? outer
               : 0;
}

static void share_tile(whet_variant *variant, const whet_loop *inner, int items)
{
    whet_use_items(variant, whet_parent(inner), 1, 1);
    whet_use_items(variant, inner, items < WARP ? items : WARP, 1);
}

static void map(whet_variant *variant, const whet_device *device, const whet_loop *top)
{
    const whet_loop *across = outer_of_pair(top), *along = grid_partner(across), *batch = across == top ? 0 : top;
    if (!crosses(along, across)) {
        whet_interchange(variant, across);
        along = across;
        across = whet_parent(along);
    }
    int side = TILE_BYTES * whet_lanes(along) / whet_vector_bytes(device);
    int height = choose_power(variant, whet_at(across, "tile"), WARP, 2 * WARP, side),
        width = choose_power(variant, whet_at(along, "tile"), WARP, side < 2 * WARP ? 2 * WARP : 4 * WARP, side);
    int room = whet_largest_group(device) < 2 * USUAL_GROUP ? whet_largest_group(device) : 2 * USUAL_GROUP,
        items = choose_power(variant, whet_at(along, "items"), 2 * WARP, room, USUAL_GROUP);
    const whet_loop *rows = whet_split(variant, across, height), *columns = whet_split(variant, along, width),
                    *copies[MOST_STAGED];
    whet_interchange(variant, across);

    int staged = 0;
    for (whet_array *const *array = whet_arrays(along); *array && staged < MOST_STAGED; array++)
        if (!whet_writes(along, *array) && runs_along(*array, across, along))
            copies[staged++] = whet_stage(variant, across, *array);
    if (batch)
        whet_use_groups(variant, batch, items);
    whet_use_groups(variant, rows, items);
    whet_use_groups(variant, columns, items);
    share_tile(variant, along, items);
    for (int k = 0; k < staged; k++)
        share_tile(variant, copies[k], items);
}

static bool suits(const whet_device *device, const whet_loop *loop)
{
    return whet_is_gpu(device) && outer_of_pair(loop);
}

static const Mapping TILES = {suits, map};

static bool applies(const whet_region *region)
{
    return has_loop_for(region, &TILES);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule_on_device(variant, whet_device_of(region), whet_outermost(region), &TILES);
}

WHET_SPECIALIZER(device_transposition, WHET_NEST, applies, specialize);
