/* How many times as long one candidate takes as another, with as much certainty as there is. */
#ifndef WHET_AUTOTUNE_REPORT_RATIO_H
#define WHET_AUTOTUNE_REPORT_RATIO_H

#include "autotune/record/entry.h"
#include "autotune/tune/interleave.h"

typedef struct {
    SpeedupInterval interval; /* with no pairs, only `speedup` is known; and that is 0 if a series has failed */
    bool lower_bound;         /* the base was stopped, so the true ratio is larger */
} Ratio;

/* How many times as long `base` takes as `other`. */
Ratio series_ratio(const Series *base, const Series *other);

/* The speed-up that tuning found. */
Ratio recorded_ratio(const Entry *entry);

#endif
