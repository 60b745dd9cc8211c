/* In the worker: takes a call's arguments out of the processors' caches, for --caches cold. */
#ifndef WHET_AUTOTUNE_MEASURE_EVICTION_H
#define WHET_AUTOTUNE_MEASURE_EVICTION_H

#include "autotune/measure/stage.h"

/* Whether whet knows how to, on this kind of processor. */
bool eviction_is_possible(void);

/* Every array, row and global of the stage, from the caches of every core. */
void evict_stage(const Stage *stage);

#endif
