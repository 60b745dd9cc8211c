/* The noise is judged by the confidence interval of the median, which is the figure that a timing reports. */
#include "autotune/measure/repeats.h"

#include "autotune/measure/median.h"

#include <math.h>

enum { FEW_SAMPLES = 3, ENOUGH_SAMPLES = 5, USUAL_SAMPLES = 101 };

/* The interval's width as a share of the median, and the share of the usual time that such a timing gets. */
static const double STEADY_WIDTH = 0.02, STEADY_TIME = 1.0 / 3;
static const double NOISY_WIDTH = 0.08, NOISY_TIME = 2.5;

/* Threads that wake on a crowded machine may wait whole time slices for each other, call after call, until the
 * scheduler has sorted them out. A brief timing would see nothing else. */
static const double STALL_FACTOR = 8;

static bool is_stalled(Repeats *repeats, Timing timing)
{
    return timing.usual > 0 && median(repeats->samples, repeats->count) > STALL_FACTOR * timing.usual;
}

/* Threads that have been idle are slow to start, so a few milliseconds prove nothing. */
static bool cannot_win(const Repeats *repeats, Timing timing, double elapsed)
{
    if (timing.to_beat <= 0 || elapsed <= 0.02)
        return false;
    double best = INFINITY;
    for (int index = 0; index < repeats->count; index++)
        best = fmin(best, repeats->samples[index]);
    return (best > 2 * timing.to_beat && elapsed > 0.05) ||
           (best > 1.25 * timing.to_beat && repeats->count >= FEW_SAMPLES);
}

static bool has_enough(Repeats *repeats, Timing timing, double elapsed)
{
    int count = repeats->count;
    double spent = elapsed / timing.seconds;
    if (count == MAX_SAMPLES || spent > TIMING_OVERRUN)
        return true;
    if (timing.brief)
        return spent > (count >= FEW_SAMPLES ? 1 : FEW_SAMPLES) && !is_stalled(repeats, timing);
    if (count < ENOUGH_SAMPLES)
        return count >= FEW_SAMPLES && spent > 5;
    if (count < USUAL_SAMPLES && spent <= STEADY_TIME)
        return false;

    MedianRange range = median_range(repeats->samples, count);
    double width = (range.high - range.low) / repeats->samples[count / 2];
    if (count < USUAL_SAMPLES && spent <= 1)
        return width <= STEADY_WIDTH;
    bool is_behind = timing.to_beat > 0 && range.low > timing.to_beat;
    return width <= NOISY_WIDTH || is_behind || spent > NOISY_TIME;
}

Repeat repeats_add(Repeats *repeats, Timing timing, double sample, double elapsed)
{
    if (repeats->count < MAX_SAMPLES)
        repeats->samples[repeats->count++] = sample;
    if (cannot_win(repeats, timing, elapsed))
        return REPEAT_HOPELESS;
    return elapsed >= timing.least_seconds && has_enough(repeats, timing, elapsed) ? REPEAT_ENOUGH : REPEAT_AGAIN;
}
