/* Random search, without repeats: the baseline that any other strategy has to beat. */
#include "autotune/search/draw.h"
#include "autotune/search/strategy.h"

static void *start(Arena *arena, unsigned long seed)
{
    Dice dice = dice_from(seed);
    return arena_copy(arena, &dice, sizeof dice);
}

static bool suggest(void *state, Arena *scratch, const Space *space, AnswerList *answers)
{
    return draw_unseen(state, scratch, space, answers);
}

static StartList foresee(const void *state, Arena *scratch, const Space *space, int count)
{
    Dice dice = *(const Dice *)state;
    StartList likely = {0};
    for (AnswerList answers; likely.count < count && draw_unseen(&dice, scratch, space, &answers);)
        PUSH(scratch, likely, answers);
    return likely;
}

const Strategy random_strategy = {"random", start, suggest, foresee, false};
