/* The sizes at which a winner is checked, besides the tuned ones. */
#ifndef WHET_AUTOTUNE_MEASURE_SIZE_PLAN_H
#define WHET_AUTOTUNE_MEASURE_SIZE_PLAN_H

#include "autotune/measure/arguments.h"

/* Each item has one integer a parameter. */
typedef LIST(const long *) SizePlan;

/* Distinct sets of sizes, the cheap ones first; empty if no size is free. None is `largest`, and in none is a size more
 * than 1 above its value there. `edges` are numbers at which the variant may change its behaviour. */
SizePlan plan_sizes(Arena *arena, const Arguments *arguments, const long *largest, const int *edges, int edge_count);

#endif
