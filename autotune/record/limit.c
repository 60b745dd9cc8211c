#include "autotune/record/limit.h"

/* The peak and the call are timed at different moments, and a processor's clock varies by about this much. */
static const double BEYOND_NOISE = 1.25;

bool limit_is_known(const Limit *limit)
{
    return limit->operations_per_second > 0 && limit->bytes_per_second > 0;
}

LimitShare limit_share(const Limit *limit, double seconds)
{
    LimitShare result = {.of_arithmetic = limit->operations / limit->operations_per_second / seconds,
                         .of_memory = limit->bytes / limit->bytes_per_second / seconds};
    result.skips_operations = result.of_arithmetic > BEYOND_NOISE;
    result.arithmetic_binds = !result.skips_operations && result.of_arithmetic > result.of_memory;
    result.share = result.arithmetic_binds ? result.of_arithmetic : result.of_memory;
    return result;
}
