/* The sizes at which a winner is checked. */
#ifndef WHET_AUTOTUNE_MEASURE_SIZE_PLAN_H
#define WHET_AUTOTUNE_MEASURE_SIZE_PLAN_H

#include "autotune/measure/arguments.h"

typedef struct {
    const long *integers; /* one a parameter */
    bool large;           /* it costs about as much as the largest sizes do */
} PlannedSizes;

typedef LIST(PlannedSizes) SizePlan;

/* The cheap ones come first, and `largest` last. No size is more than 1 above its value there. `edges` are numbers at
 * which the variant may change its behaviour. One set of middling sizes is there `repeats` times. */
SizePlan plan_sizes(Arena *arena, const Arguments *arguments, const long *largest, const int *edges, int edge_count,
                    int repeats);

/* The last cheap sizes of a plan, and its largest. */
SizePlan plan_briefly(Arena *arena, SizePlan plan);

#endif
