/* Where the rows of an array lie in the worker's memory. whet needs to know too, to say what a fault touched. */
#ifndef WHET_AUTOTUNE_MEASURE_PLACEMENT_H
#define WHET_AUTOTUNE_MEASURE_PLACEMENT_H

#include "autotune/measure/protocol.h"

/* The share of a pen that one row has: offsets from the pen's start. What the row does not fill holds a known byte. */
typedef struct {
    size_t begin, start, end;
    size_t next; /* where the next one begins. The bytes from `end` to here cannot be read */
} Berth;

/* `begin` is 0 for the first row, and the `next` of the one before for each other. */
Berth place_row(const Layout *layout, int slot, size_t row, Placement placement, size_t begin);

#endif
