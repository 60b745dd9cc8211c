/* Fixes one loop's direction at a time, and goes deeper only where the two can still meet. */
#include "ast/analysis/directions.h"

#include "ast/analysis/meeting.h"

enum { MOST_QUESTIONS = 4096 };

struct DirectionFinder {
    Arena *arena;
    Model model;
    int questions;
};

DirectionFinder *direction_finder(Analyzer *analyzer, const Region *region)
{
    DirectionFinder finder = {analyzer->arena, model_of(analyzer, region), 0};
    return arena_copy(analyzer->arena, &finder, sizeof finder);
}

static bool can_ask(const DirectionFinder *finder, const TouchPair *pair)
{
    return pair->first->access && pair->second->access && finder->questions < MOST_QUESTIONS;
}

static void refine(DirectionFinder *finder, const TouchPair *pair, DirectionList directions, DirectionVector vector,
                   DirectionVectors *found)
{
    bool complete = directions.count == pair->loops.count;
    if (complete && !vector.less && !pair->precedes)
        return;
    if (can_ask(finder, pair)) {
        finder->questions++;
        if (!may_meet(&finder->model, pair->first->access, pair->second->access, directions))
            return;
    } else if (vector.less) {
        for (int k = directions.count; k < pair->loops.count; k++)
            vector.greater |= UINT64_C(1) << (k - pair->fixed);
        complete = true;
    }
    if (complete) {
        PUSH(finder->arena, *found, vector);
        return;
    }

    static const Operator ORDERS[] = {OP_EQUAL, OP_LESS, OP_GREATER};
    uint64_t bit = UINT64_C(1) << (directions.count - pair->fixed);
    for (int k = 0; k < COUNT_OF(ORDERS) && (ORDERS[k] != OP_GREATER || vector.less); k++) {
        DirectionList longer = directions;
        PUSH(finder->arena, longer, (Direction){pair->loops.items[directions.count], ORDERS[k], 0});
        refine(finder, pair, longer,
               (DirectionVector){vector.less | (ORDERS[k] == OP_LESS ? bit : 0),
                                 vector.greater | (ORDERS[k] == OP_GREATER ? bit : 0)},
               found);
    }
}

DirectionVectors find_directions(DirectionFinder *finder, const TouchPair *pair)
{
    DirectionList same = {0};
    for (int k = 0; k < pair->fixed; k++)
        PUSH(finder->arena, same, (Direction){pair->loops.items[k], OP_EQUAL, 0});
    DirectionVectors found = {0};
    if (touches_conflict(pair->first, pair->second))
        refine(finder, pair, same, (DirectionVector){0}, &found);
    return found;
}
