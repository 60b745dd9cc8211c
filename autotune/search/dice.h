/* Random numbers that depend on a seed alone. */
#ifndef WHET_AUTOTUNE_SEARCH_DICE_H
#define WHET_AUTOTUNE_SEARCH_DICE_H

typedef struct {
    unsigned short state[3];
} Dice;

Dice dice_from(unsigned long seed);

/* From 0 to `limit` - 1. */
int dice_below(Dice *dice, int limit);

#endif
