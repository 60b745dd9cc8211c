/* Loops that go over the same data one after another go over it once, and the temporaries between them disappear. */
#include "specializers/cpu.h"
#include "specializers/pipeline.h"

static bool share_data(const whet_loop *first, const whet_loop *second)
{
    for (whet_array *const *array = whet_arrays(first); *array; array++)
        if (whet_stride_of(first, *array) > WHET_FIXED && whet_stride_of(second, *array) > WHET_FIXED)
            return true;
    return false;
}

/* Merging saves memory traffic, unless it costs a loop its threads or its lanes. */
static bool offer_merge(whet_variant *variant, const whet_device *device, const whet_loop *first,
                        const whet_loop *second)
{
    bool useful = share_data(first, second) && whet_is_innermost(first) == whet_is_innermost(second);
    bool spread = can_spread(first) || can_spread(second),
         parallel = whet_is_parallel(first) || whet_is_parallel(second);
    whet_attempt(variant);
    whet_fuse(variant, first, second);
    bool harmless = whet_is_opencl(device) && parallel ? whet_is_parallel(first) : !spread || can_spread(first);
    return whet_offer(variant, whet_at(second, "fuse"), useful && harmless);
}

static void merge_all(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    /* Merging moves other statements out of the way, so it may reach past the next loop. */
    for (; loop; loop = whet_next(loop)) {
        const whet_loop *other = whet_next(loop);
        for (int passed = 0; other && passed < 3;) {
            const whet_loop *after = whet_next(other);
            if (!(passed == 0 || share_data(loop, other)) || !offer_merge(variant, device, loop, other))
                passed++;
            other = after;
        }
        merge_all(variant, device, whet_inner_loops(loop)[0]);
    }
}

static double operations_in(const whet_region *region)
{
    double operations = 0;
    for (whet_loop *const *nest = whet_nests(region); *nest; nest++)
        operations += (double)whet_operations(*nest);
    return operations;
}

/* An element that is read several times is then computed as often, and only once if it is computed per tile. */
static void offer_inlining(whet_variant *variant, const whet_region *region, const whet_array *temporary)
{
    double before = operations_in(region), unrelated = 0;
    for (whet_loop *const *nest = whet_nests(region); *nest; nest++)
        unrelated += whet_stride_of(*nest, temporary) == WHET_UNTOUCHED ? (double)whet_operations(*nest) : 0;
    whet_attempt(variant);
    whet_inline(variant, temporary);
    double after = operations_in(region);
    whet_undo(variant);
    after -= unrelated;
    before -= unrelated;
    double affordable = whet_is_gpu(whet_device_of(region)) ? 4 : 2;
    bool pays = after <= 1.25 * before || (after <= affordable * before && !feeds_pipeline(variant, region, temporary));
    whet_attempt(variant);
    whet_inline(variant, temporary);
    whet_offer(variant, whet_on(temporary, "inline"), pays);
}

static bool applies(const whet_region *region)
{
    return whet_outermost(region) && whet_loops(region)[1];
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (whet_array *const *temporary = whet_temporaries(region); *temporary; temporary++)
        offer_inlining(variant, region, *temporary);
    merge_all(variant, whet_device_of(region), whet_outermost(region));
    for (whet_array *const *temporary = whet_temporaries(region); *temporary; temporary++) {
        whet_attempt(variant);
        whet_contract(variant, *temporary);
        whet_keep(variant);
    }
}

WHET_SPECIALIZER(merging, WHET_REGION, applies, specialize);
