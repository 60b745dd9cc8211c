/* Which choices mattered, as far as the trials of a search can tell. */
#ifndef WHET_AUTOTUNE_REPORT_INFLUENCE_H
#define WHET_AUTOTUNE_REPORT_INFLUENCE_H

#include "autotune/report/history.h"

typedef struct {
    int value;
    int trials;
    double factor; /* the best time with it, as a multiple of the best value's, allowing for other choices */
} ValueEffect;

typedef struct {
    const char *choice;
    LIST(ValueEffect) values; /* those that were timed, in rising order; at least two */
    double factor;            /* the largest of theirs */
} Influence;

typedef LIST(Influence) InfluenceList;

/* The weightiest first. */
InfluenceList influences_of(Arena *arena, AttemptList attempts);

#endif
