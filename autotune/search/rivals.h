/* Variants of another kind than the leader: those that are asked something that it is not. Their defaults may not show
 * them at their best, so a search that has stalled spends some trials on them alone. */
#ifndef WHET_AUTOTUNE_SEARCH_RIVALS_H
#define WHET_AUTOTUNE_SEARCH_RIVALS_H

#include "autotune/search/dice.h"
#include "autotune/search/space.h"

typedef struct {
    PointList points; /* all of one kind, fastest first */
    bool *shared;     /* for each dimension, whether the leader was asked it */
} Rivals;

/* Picks among `points`, which come fastest first. It gives none unless this suggestion is their turn. */
Rivals rivals_due(Dice *dice, Arena *scratch, const Space *space, PointList points);

#endif
