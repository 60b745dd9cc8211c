/* Points whose trials have begun and not ended, as when several ranks time at once.
 *
 * The caller sets a score's `is_pending` before space_add(), or before timing it again. The point is then never
 * proposed a second time, but joins the space's `points` only once it is settled. */
#ifndef WHET_AUTOTUNE_SEARCH_PENDING_H
#define WHET_AUTOTUNE_SEARCH_PENDING_H

#include "autotune/search/space.h"

/* Call it once the score has its timing. */
void pending_settle(Space *space, Score *score);

/* `points`, which come fastest first, and among them a stand-in for each pending point with a time that is made up. */
PointList pending_imagined(Arena *scratch, const Space *space, PointList points);

/* What to try while all points are pending, and so no strategy has anything to go on. False if nothing is left. */
bool pending_guess(Arena *scratch, const Space *space, unsigned long seed, AnswerList *answers);

#endif
