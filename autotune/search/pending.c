/* A model that knew nothing of the pending points would propose their nearest neighbours, all for the same reason. So
 * it is told that each has come out as the median did: that leaves little to learn or to gain right beside them, and
 * does not scare it off their part of the space. */
#include "autotune/search/pending.h"

#include "autotune/search/draw.h"

enum { ATTEMPTS = 50 };

void pending_settle(Space *space, Score *score)
{
    score->is_pending = false;
    int kept = 0;
    FOR_EACH (item, space->pending) {
        Point *point = (Point *)*item;
        if (point->score != score) {
            space->pending.items[kept++] = point;
            continue;
        }
        for (int index = 0; !space->listing && index < space->points.count; index++)
            point->is_repeat |= space->points.items[index]->score == score;
        PUSH(space->arena, space->points, point);
    }
    space->pending.count = kept;
}

PointList pending_imagined(Arena *scratch, const Space *space, PointList points)
{
    if (!space->pending.count || !points.count)
        return points;
    int faster = (points.count + 1) / 2;
    PointList all = {0};
    for (int place = 0; place < faster; place++)
        PUSH(scratch, all, points.items[place]);
    FOR_EACH (point, space->pending) {
        if (!(*point)->choices.count || (*point)->score->timing_count)
            continue;
        Point *stand_in = arena_copy(scratch, *point, sizeof **point);
        stand_in->score = points.items[faster < points.count ? faster : faster - 1]->score;
        PUSH(scratch, all, stand_in);
    }
    for (int place = faster; place < points.count; place++)
        PUSH(scratch, all, points.items[place]);
    return all;
}

/* Defaults are likely to be good, and so are their neighbours. */
bool pending_guess(Arena *scratch, const Space *space, unsigned long seed, AnswerList *answers)
{
    Dice dice = dice_from(seed ^ (unsigned long)space->pending.count << 16);
    const Point *first = space->pending.items[0];
    for (int attempt = 0; attempt < ATTEMPTS && space_has_defaults(space) && first->choices.count; attempt++) {
        const Choice *choice = &first->choices.items[dice_below(&dice, first->choices.count)];
        *answers = answers_with(scratch, first->changes, (Answer){choice->name, draw_other_value(&dice, choice)});
        if (space_is_open(space, *answers))
            return true;
    }
    return draw_unseen(&dice, scratch, space, answers);
}
