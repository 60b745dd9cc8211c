/* Sum factorization, behind whet/specializer.h. */
#include "ast/passes/factorization.h"
#include "autotune/specialize/steps.h"

long whet_sum_first(whet_variant *variant, const whet_loop *loop, int dimensions)
{
    if (!begin_step(variant, DISTRIBUTION) || !begin_step(variant, REASSOCIATION))
        return 0;
    /* The nests that fill and read an array may become different kernels. */
    bool shared = whet_is_opencl(variant->request->device);
    double elements = 0;
    end_step(variant, sum_first(&variant->pass, variant->region, iterator_of(loop), dimensions, shared, &elements),
             DISTRIBUTION, "sum first over loop %s", label_of(loop));
    return !variant->region ? 0 : elements < 1e18 ? (long)elements : (long)1e18;
}
