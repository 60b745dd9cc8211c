/* Nests with no reduction, on an OpenCL device: the outermost parallel loops become grids, and the sequential loops
 * around them stay on the host. Where those are the steps of a stencil, several become one pass over memory. */
#include "device_grid.h"

/* Smaller fields stay in a GPU's cache, and the launches for the sides would cost more than they save. */
static const long WORTH_FUSING = 64L << 20;

static bool applies(const whet_region *region)
{
    if (!whet_is_opencl(whet_device_of(region)) || has_reduction(region))
        return false;
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (whet_is_parallel(*loop))
            return true;
    return false;
}

static double points_of(const whet_loop *loop)
{
    return loop ? (double)whet_trips(loop) * points_of(grid_partner(loop)) : 1;
}

/* It is too little work to be worth any choices. */
static void spread_side(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    int room = whet_largest_group(device) < 2 * WARP ? whet_largest_group(device) : 2 * WARP;
    for (; loop; loop = grid_partner(loop)) {
        int items = whet_trips(loop) < WARP ? 1 : room;
        whet_use_items(variant, loop, items, 1);
        room /= items;
    }
}

static void offer_fused_steps(whet_variant *variant, const whet_device *device, const whet_loop *time)
{
    whet_attempt(variant);
    bool possible = whet_fuse_steps(variant, time, 3);
    whet_undo(variant);
    bool large = possible && whet_is_gpu(device) && whet_bytes(time) >= WORTH_FUSING;
    int steps = possible ? whet_choose(variant, whet_at(time, "steps"), WHET_VALUES(1, 3, 5), large ? 3 : 1) : 1;
    if (steps == 1)
        return;
    whet_attempt(variant);
    whet_loop *const *nests = whet_inner_loops(whet_fuse_steps(variant, time, steps));
    for (int k = 0; nests[k]; k++) {
        if (points_of(nests[k]) < points_of(nests[0]))
            spread_side(variant, device, nests[k]);
        else
            spread_as_grid(variant, device, nests[k]);
    }
    whet_keep(variant);
}

static void schedule(whet_variant *variant, const whet_device *device, whet_loop *loop)
{
    if (whet_is_parallel(loop)) {
        spread_as_grid(variant, device, loop);
        return;
    }
    offer_fused_steps(variant, device, loop);
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        schedule(variant, device, *inner);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule(variant, whet_device_of(region), whet_outermost(region));
}

WHET_SPECIALIZER(device_elementwise, WHET_NEST, applies, specialize);
