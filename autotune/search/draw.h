/* Answers picked at random, for the strategies to share. */
#ifndef WHET_AUTOTUNE_SEARCH_DRAW_H
#define WHET_AUTOTUNE_SEARCH_DRAW_H

#include "autotune/search/dice.h"
#include "autotune/search/space.h"

/* Gives answers for which space_is_open() holds: a row of the listing, or else any value for each choice that has been
 * seen. Returns false when the space is exhausted. */
bool draw_unseen(Dice *dice, Arena *scratch, const Space *space, AnswerList *answers);

/* Another of the choice's values than its answer, if it has one: as often as not, one beside it. */
int draw_other_value(Dice *dice, const Choice *choice);

#endif
