/* Takes the census of a function's variants on one device. It generates them, and builds none. */
#ifndef WHET_AUTOTUNE_TUNE_EXPLORATION_H
#define WHET_AUTOTUNE_TUNE_EXPLORATION_H

#include "autotune/search/census.h"
#include "autotune/tune/tune.h"

typedef struct {
    const Device *device;
    const Space *space;
    Headcount count;
    int texts;           /* how many of the probes' variants differ */
    const char *refusal; /* the first; or NULL */
    const char *failure; /* how the first generation that crashed or hung ended; or NULL */
    int failures;
} Exploration;

/* Stops after `seconds`, or after so many `probes`; 0 is no limit. It always waits for one that comes back. */
Exploration explore(Arena *arena, const TuneRequest *tuning, const Device *device, double seconds, int probes);

/* Whether its counts are neither estimates nor short of a part. */
bool exploration_is_exact(const Exploration *exploration);

#endif
