/* A greedy cover: of the conditions that always held, it takes the one that rules out most of the points which did not
 * ask, until none of those is left. */
#include "autotune/search/conditions.h"

#include <math.h>

static const double MOST_CHANCE = 0.005;

/* What another choice was answered, in the points that asked ours after it. */
typedef struct {
    int points;
    bool *levels;
} Record;

static int level_in(const Point *point, int dimension)
{
    for (int index = 0; index < point->choices.count; index++)
        if (point->cells[index].dimension == dimension)
            return point->cells[index].level;
    return -1;
}

static Record *records_before(Arena *arena, const Space *space, int own)
{
    Record *records = NEW_ARRAY(arena, Record, space->dimensions.count);
    for (int index = 0; index < space->dimensions.count; index++)
        records[index].levels = NEW_ARRAY(arena, bool, space->dimensions.items[index].values.count);
    FOR_EACH (point, space->dimensions.items[own].asked)
        for (const Cell *cell = (*point)->cells; cell->dimension != own; cell++) {
            records[cell->dimension].points++;
            records[cell->dimension].levels[cell->level] = true;
        }
    return records;
}

static Condition condition_on(Arena *arena, const Dimension *dimension, const Record *record)
{
    Condition condition = {.dimension = dimension};
    for (int level = 0; level < dimension->values.count; level++)
        if (record->levels[level])
            PUSH(arena, condition.values, dimension->values.items[level]);
    return condition;
}

static PointList meeting(Arena *arena, PointList points, int dimension, const Record *record)
{
    PointList kept = {0};
    FOR_EACH (point, points) {
        int level = level_in(*point, dimension);
        if (level >= 0 && record->levels[level])
            PUSH(arena, kept, *point);
    }
    return kept;
}

Conditions conditions_for(Arena *arena, const Space *space, const Dimension *dimension, bool complete)
{
    Arena *scratch = arena_new();
    int own = (int)(dimension - space->dimensions.items);
    PointList silent = {0};
    FOR_EACH (point, space->points)
        if ((*point)->score->outcome != OUTCOME_FAILED && level_in(*point, own) < 0)
            PUSH(scratch, silent, *point);
    const Record *records = records_before(scratch, space, own);

    Conditions conditions = {0};
    while (silent.count) {
        PointList fewest = silent;
        int best = -1;
        for (int other = space->dimensions.count - 1; other >= 0; other--) {
            const Dimension *earlier = &space->dimensions.items[other];
            double share = (double)condition_on(scratch, earlier, &records[other]).values.count / earlier->values.count;
            if (records[other].points < dimension->asked.count || share >= 1 ||
                (!complete && pow(share, dimension->asked.count - 1) > MOST_CHANCE))
                continue;
            PointList left = meeting(scratch, silent, other, &records[other]);
            best = left.count < fewest.count ? other : best;
            fewest = left.count < fewest.count ? left : fewest;
        }
        if (best < 0)
            break;
        PUSH(arena, conditions.all, condition_on(arena, &space->dimensions.items[best], &records[best]));
        silent = fewest;
    }
    conditions.suffice = !silent.count;
    arena_free(scratch);
    return conditions;
}
