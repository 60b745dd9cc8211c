/* A kind is known by one choice that the leader is not asked, drawn from those of the rivals that are near enough. */
#include "autotune/search/rivals.h"

/* They get one turn in so many, once so many points in a row have failed to take the lead. */
enum { TURNS = 3, STALLED_POINTS = 12 };

/* How many times slower than the leader a rival may be. */
static const double REACH = 2;

static bool was_asked(const Point *point, int dimension)
{
    for (int asked = 0; asked < point->choices.count; asked++)
        if (point->cells[asked].dimension == dimension)
            return true;
    return false;
}

Rivals rivals_due(Dice *dice, Arena *scratch, const Space *space, PointList points)
{
    if (!points.count || space->points.count % TURNS || !space_has_stalled(space, points.items[0], STALLED_POINTS))
        return (Rivals){0};
    const Point *leader = points.items[0];
    Rivals rivals = {.shared = NEW_ARRAY(scratch, bool, space->dimensions.count)};
    for (int asked = 0; asked < leader->choices.count; asked++)
        rivals.shared[leader->cells[asked].dimension] = true;

    bool *known = arena_copy(scratch, rivals.shared, sizeof *known * (size_t)space->dimensions.count);
    LIST(int) foreign = {0};
    FOR_EACH (point, points)
        for (int asked = 0; asked < (*point)->choices.count; asked++) {
            int dimension = (*point)->cells[asked].dimension;
            if (known[dimension] || score_seconds((*point)->score) > REACH * score_seconds(leader->score))
                continue;
            known[dimension] = true;
            PUSH(scratch, foreign, dimension);
        }
    if (!foreign.count)
        return (Rivals){0};
    int kind = foreign.items[dice_below(dice, foreign.count)];
    FOR_EACH (point, points)
        if (was_asked(*point, kind))
            PUSH(scratch, rivals.points, *point);
    return rivals;
}
