/* The monotonic clock, so that setting the date moves no deadline and spoils no timing. */
#include "autotune/measure/clock.h"

#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
