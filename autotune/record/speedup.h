/* How much faster one candidate is than another, and how sure that is. An entry has one as `speedup_interval`. */
#ifndef WHET_AUTOTUNE_RECORD_SPEEDUP_H
#define WHET_AUTOTUNE_RECORD_SPEEDUP_H

#include "autotune/record/members.h"

/* {0} where it is not known. */
typedef struct {
    double speedup, low, high;
    double confidence; /* that the true ratio lies between `low` and `high`: 0.95 */
    int pairs;         /* of interleaved timings */
} SpeedupInterval;

json_t *speedup_to_json(SpeedupInterval interval);

/* {0} for a member that is absent. */
SpeedupInterval speedup_from_json(Cursor object);

/* "3.41"; and "0.0072", since a loss keeps two digits too. */
const char *factor_text(Arena *arena, double factor);

/* "3.41 to 3.62" */
const char *speedup_range_text(Arena *arena, SpeedupInterval interval);

#endif
