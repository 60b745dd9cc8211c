/* The confidence interval of a ratio of two candidates' times. */
#ifndef WHET_AUTOTUNE_TUNE_INTERVAL_H
#define WHET_AUTOTUNE_TUNE_INTERVAL_H

#include "autotune/record/speedup.h"

/* How many times as long `base` takes as `other`, at 95%. The samples are above 0, and those with one index were taken
 * in one round. Fewer than two pairs give {0}. */
SpeedupInterval ratio_interval(const double *base, const double *other, int pairs);

#endif
