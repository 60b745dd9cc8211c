/* Works out from a space's points under which answers a choice is asked. */
#ifndef WHET_AUTOTUNE_SEARCH_CONDITIONS_H
#define WHET_AUTOTUNE_SEARCH_CONDITIONS_H

#include "autotune/search/space.h"

/* An earlier choice was asked, and got one of these values. */
typedef struct {
    const Dimension *dimension;
    LIST(int) values;
} Condition;

typedef struct {
    LIST(Condition) all; /* they held wherever the choice was asked */
    bool suffice;        /* and it was asked wherever they held. With no conditions: it always was */
} Conditions;

/* Points that failed may have stopped short, so they say nothing of where a choice is not asked. Unless the points are
 * `complete`, they are taken to be random, and a condition that may have held by chance is left out. */
Conditions conditions_for(Arena *arena, const Space *space, const Dimension *dimension, bool complete);

#endif
