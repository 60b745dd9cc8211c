/* Sum factorization and tables, behind whet/specializer.h. */
#include "ast/passes/factorization.h"
#include "autotune/specialize/steps.h"

/* On a device, the nests that fill and read an array may become different kernels. */
static bool needs_shared_arrays(const whet_variant *variant)
{
    return whet_is_opencl(variant->request->device);
}

static long count_of(const whet_variant *variant, double elements)
{
    return !variant->region ? 0 : elements < 1e18 ? (long)elements : (long)1e18;
}

long whet_sum_first(whet_variant *variant, const whet_loop *loop, int dimensions)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {dimensions});
    double elements = 0;
    if (begin_step(variant, DISTRIBUTION) && begin_step(variant, REASSOCIATION))
        end_step(variant,
                 sum_first(&variant->pass, variant->region, iterator_of(loop), dimensions, needs_shared_arrays(variant),
                           &elements),
                 DISTRIBUTION, "sum first over loop %s", label_of(loop));
    return count_of(variant, elements);
}

long whet_tabulate(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    double elements = 0;
    if (begin_step(variant, STAGE))
        end_step(
            variant,
            tabulate_calls(&variant->pass, variant->region, iterator_of(loop), needs_shared_arrays(variant), &elements),
            STAGE, "make tables of the calls in loop %s", label_of(loop));
    return count_of(variant, elements);
}
