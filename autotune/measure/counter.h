/* One energy counter, and the two places where counters are found. For meter.c. */
#ifndef WHET_AUTOTUNE_MEASURE_COUNTER_H
#define WHET_AUTOTUNE_MEASURE_COUNTER_H

#include "ast/arena.h"

typedef struct {
    double (*read)(const void *source); /* in joules; below 0 if that fails */
    const void *source;
    double range; /* at which it starts again from 0; or 0 */
} Counter;

typedef LIST(Counter) CounterList;

/* powercap.c. Adds each package's counter and its memory's. Returns NULL, or why there is none. */
const char *powercap_find(Arena *arena, CounterList *counters);

/* nvml.c */

typedef struct Nvml Nvml;

/* Returns NULL after setting `*problem`. */
Nvml *nvml_open(Arena *arena, const char **problem);
void nvml_close(Nvml *nvml); /* NULL is allowed */

/* Adds the counter of each card of this model. Returns NULL, or why there is none. */
const char *nvml_find(Arena *arena, const Nvml *nvml, const char *model, CounterList *counters);

#endif
