/* In the worker: the pointers inside arguments. A sample cannot hold addresses, which differ from one worker to the
 * next. Its input has zeros in their place, and its results have a code that is 0 for a pointer that is as it was. */
#ifndef WHET_AUTOTUNE_MEASURE_LINKS_H
#define WHET_AUTOTUNE_MEASURE_LINKS_H

#include "autotune/measure/stage.h"

/* Points each pointer in the slot's rows at its own row. */
void links_connect(const Stage *stage, int slot);

/* Puts codes in the place of the pointers in `copy`, which has all of the slot's rows. */
void links_encode(const Stage *stage, int slot, char *copy);

#endif
