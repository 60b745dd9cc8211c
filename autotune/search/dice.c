/* erand48(), whose sequence POSIX fixes. */
#include "autotune/search/dice.h"

#include "ast/arena.h"

#include <stdint.h>
#include <stdlib.h>

Dice dice_from(unsigned long seed)
{
    /* The generator is linear, so seeds in a row would give related sequences unless they are stirred. */
    uint64_t mixed = seed;
    for (int round = 0; round < 3; round++)
        mixed = ((mixed ^ mixed >> 29) + 1) * 0x9e3779b97f4a7c15;
    Dice dice;
    for (int part = 0; part < COUNT_OF(dice.state); part++)
        dice.state[part] = (unsigned short)(mixed >> (16 * (part + 1)));
    return dice;
}

int dice_below(Dice *dice, int limit)
{
    return (int)(erand48(dice->state) * limit);
}
