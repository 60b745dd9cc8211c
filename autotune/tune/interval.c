/* Each pair gives one ratio, so a drift of the machine's speed cancels. The interval is that of their median, by the
 * sign test, which assumes nothing about the noise and which a few wild timings do not widen. It needs six pairs; fewer
 * get Student's interval of the logarithms. */
#include "autotune/tune/interval.h"

#include "autotune/measure/median.h"

#include <math.h>

static const double CONFIDENCE = 0.95;

static SpeedupInterval by_student(const double *logs, int pairs)
{
    static const double quantiles[] = {[2] = 12.706, [3] = 4.303, [4] = 3.182, [5] = 2.776};
    double mean = 0, squares = 0;
    for (int pair = 0; pair < pairs; pair++)
        mean += logs[pair] / pairs;
    for (int pair = 0; pair < pairs; pair++)
        squares += (logs[pair] - mean) * (logs[pair] - mean);
    double reach = quantiles[pairs] * sqrt(squares / (pairs - 1) / pairs);
    return (SpeedupInterval){exp(mean), exp(mean - reach), exp(mean + reach), CONFIDENCE, pairs};
}

static SpeedupInterval by_signs(double *logs, int pairs)
{
    MedianRange range = median_range(logs, pairs);
    double middle = (logs[(pairs - 1) / 2] + logs[pairs / 2]) / 2;
    return (SpeedupInterval){exp(middle), exp(range.low), exp(range.high), CONFIDENCE, pairs};
}

SpeedupInterval ratio_interval(const double *base, const double *other, int pairs)
{
    if (pairs < 2)
        return (SpeedupInterval){0};
    Arena *scratch = arena_new();
    double *logs = NEW_ARRAY(scratch, double, pairs);
    for (int pair = 0; pair < pairs; pair++)
        logs[pair] = log(base[pair] / other[pair]);
    SpeedupInterval interval = pairs < MEDIAN_RANGE_COUNT ? by_student(logs, pairs) : by_signs(logs, pairs);
    arena_free(scratch);
    return interval;
}
