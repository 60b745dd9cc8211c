/* Draws are made blindly and thrown away if they have been seen, which is rare until a space is nearly exhausted. */
#include "autotune/search/draw.h"

enum { ATTEMPTS = 50 };

static AnswerList draw_any(Dice *dice, Arena *scratch, const Space *space)
{
    if (space->listing)
        return listing_answers(scratch, space->listing, dice_below(dice, space->listing->rows.count));
    AnswerList answers = {0};
    FOR_EACH (dimension, space->dimensions)
        if (dimension->values.count > 1)
            PUSH(scratch, answers,
                 (Answer){dimension->name, dimension->values.items[dice_below(dice, dimension->values.count)]});
    return answers;
}

bool draw_unseen(Dice *dice, Arena *scratch, const Space *space, AnswerList *answers)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        *answers = draw_any(dice, scratch, space);
        if (!space_find(space, *answers))
            return true;
    }
    return space_find_unseen(scratch, space, answers);
}

int draw_other_value(Dice *dice, const Choice *choice)
{
    int count = choice->values.count, here = choice_position(choice, choice->answer);
    if (count < 2)
        return choice->answer;
    if (dice_below(dice, 2))
        return choice->values.items[(here + 1 + dice_below(dice, count - 1)) % count];
    bool upward = here == 0 || (here < count - 1 && dice_below(dice, 2));
    return choice->values.items[upward ? here + 1 : here - 1];
}
