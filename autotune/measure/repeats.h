/* In the worker: how many samples a timing takes. Steady ones need few, and noisy ones get more. */
#ifndef WHET_AUTOTUNE_MEASURE_REPEATS_H
#define WHET_AUTOTUNE_MEASURE_REPEATS_H

#include "autotune/measure/protocol.h"

enum { MAX_SAMPLES = 301 };

/* {0} has none. */
typedef struct {
    double samples[MAX_SAMPLES]; /* in any order */
    int count;
} Repeats;

typedef enum { REPEAT_AGAIN, REPEAT_ENOUGH, REPEAT_HOPELESS } Repeat;

/* Takes a sample that ended `elapsed` seconds into the timing. */
Repeat repeats_add(Repeats *repeats, Timing timing, double sample, double elapsed);

#endif
