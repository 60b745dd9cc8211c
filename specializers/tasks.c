/* Nests that have nothing to do with each other run side by side, which is the only way for loops that must run in
 * order. */
#include <whet/specializer.h>

enum { WORTH_A_THREAD = 100000 };

/* A task would take the threads from any loop inside it. */
static bool is_serial(const whet_loop *loop)
{
    if (whet_operations(loop) <= WORTH_A_THREAD)
        return true;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (!is_serial(*inner))
            return false;
    return !whet_is_parallel(loop) && !whet_is_reduction(loop);
}

static bool applies(const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    return !whet_is_opencl(device) && whet_cores(device) > 1 && whet_next(whet_outermost(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (const whet_loop *first = whet_outermost(region), *second; (second = whet_next(first)); first = second) {
        if (whet_operations(first) <= WORTH_A_THREAD || whet_operations(second) <= WORTH_A_THREAD)
            continue;
        bool preferred = is_serial(first) && is_serial(second);
        whet_attempt(variant);
        whet_use_tasks(variant, first, second);
        whet_offer(variant, whet_at(second, "task"), preferred);
    }
}

WHET_SPECIALIZER(tasks, WHET_REGION, applies, specialize);
