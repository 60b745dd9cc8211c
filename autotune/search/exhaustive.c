/* Every point in turn: the last choice changes fastest, and a listing is taken in its own order. */
#include "autotune/search/strategy.h"

static void *start(Arena *arena, unsigned long seed)
{
    (void)arena;
    (void)seed;
    return NULL;
}

static bool suggest(void *state, Arena *scratch, const Space *space, AnswerList *answers)
{
    (void)state;
    return space_find_unseen(scratch, space, answers);
}

const Strategy exhaustive_strategy = {"exhaustive", start, suggest, NULL, false};
