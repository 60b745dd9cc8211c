/* There are never many timings, so they are simply sorted. */
#include "autotune/measure/median.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}

MedianRange median_range(double *values, int count)
{
    median(values, count);
    /* Each value is below the median as often as a coin shows heads. */
    double log_chance = -count * M_LN2, tail = exp(log_chance);
    int left_out = 0;
    for (;; left_out++) {
        log_chance += log((double)(count - left_out) / (left_out + 1));
        tail += exp(log_chance);
        if (tail > 0.025)
            return (MedianRange){values[left_out], values[count - 1 - left_out]};
    }
}
