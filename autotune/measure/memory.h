/* How much memory there is to measure in, so that whet refuses before the kernel kills it. */
#ifndef WHET_AUTOTUNE_MEASURE_MEMORY_H
#define WHET_AUTOTUNE_MEASURE_MEMORY_H

#include "autotune/measure/arguments.h"

/* In bytes: what the machine has free, or the limit of this process's control group if that is less; at most 4 TB. */
double memory_available(void);

/* In bytes: all the copies of an array that checking and timing on it take. */
double memory_needed(const Parameter *parameter, Rows rows);

/* "1.5 GB". */
const char *memory_text(Arena *arena, double bytes);

#endif
