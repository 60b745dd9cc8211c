/* What every strategy shares: the starting points, the pins, and distrust of a single timing. */
#include "autotune/search/search.h"

#include "autotune/search/patience.h"
#include "autotune/search/pending.h"

#include <math.h>
#include <string.h>

/* Two timings that are further apart than this share need a third to settle them. */
static const double AGREEMENT = 0.08;

/* How many points in a row must fail to take the lead before the search counts as stalled. */
enum { STALLED_POINTS = 20 };

/* The first is the default. */
static const Strategy *const strategies[] = {
    &model_strategy, &evolution_strategy, &climb_strategy, &random_strategy, &exhaustive_strategy,
};

const Strategy *strategy_find(const char *name)
{
    for (int index = 0; index < COUNT_OF(strategies); index++)
        if (!name || !strcmp(strategies[index]->name, name))
            return strategies[index];
    return NULL;
}

StringList strategy_names(Arena *arena)
{
    StringList names = {0};
    for (int index = 0; index < COUNT_OF(strategies); index++)
        PUSH(arena, names, strategies[index]->name);
    return names;
}

Search *search_new(Arena *arena, const Strategy *strategy, unsigned long seed, AnswerList pins, StartList starts)
{
    Search *search = NEW(arena, Search);
    search->space = (Space){.arena = arena, .pins = pins};
    search->strategy = strategy;
    search->seed = seed;
    search->state = strategy->start(arena, seed);
    PUSH(arena, search->starts, (AnswerList){0});
    FOR_EACH (start, starts)
        PUSH(arena, search->starts, *start);
    return search;
}

void score_add(Score *score, Outcome outcome, double seconds)
{
    if (!score->timing_count || outcome == OUTCOME_FAILED || score->outcome == OUTCOME_ROUGH)
        score->outcome = outcome;
    if (score->timing_count < MAX_TIMINGS)
        score->timings[score->timing_count++] = seconds;
}

static bool is_settled(const Score *score)
{
    if (score->is_pending)
        return true;
    if (score->timing_count == 2)
        return fabs(score->timings[0] - score->timings[1]) <= AGREEMENT * score_seconds(score);
    return score->timing_count == MAX_TIMINGS;
}

/* A leader is timed again before it is followed. So is any point whose two timings disagree on whether it leads. */
static Score *unsettled_score(const Space *space, const Point *leader)
{
    FOR_EACH (point, space->points) {
        Score *score = (*point)->score;
        if (score->outcome != OUTCOME_FAILED && score->timing_count == 2 && !is_settled(score) &&
            fmin(score->timings[0], score->timings[1]) < score_seconds(leader->score))
            return score;
    }
    return is_settled(leader->score) ? NULL : leader->score;
}

/* One unlucky timing of a neighbour would otherwise close that way for good. The nearest misses come first. */
static Score *neighbour_timed_once(Arena *scratch, const Space *space, const Point *leader)
{
    Score *nearest = NULL;
    FOR_EACH (choice, leader->choices)
        FOR_EACH (value, choice->values) {
            const Point *point =
                space_find(space, answers_with(scratch, leader->changes, (Answer){choice->name, *value}));
            if (point && point->score->outcome != OUTCOME_FAILED && point->score->timing_count == 1 &&
                !point->score->is_pending && (!nearest || score_seconds(point->score) < score_seconds(nearest)))
                nearest = point->score;
        }
    return nearest;
}

static bool next_start(Search *search, AnswerList *answers)
{
    while (search->started < search->starts.count) {
        *answers = search->starts.items[search->started++];
        if (!space_find(&search->space, *answers))
            return true;
    }
    return false;
}

static AnswerList with_pins(Arena *arena, const Space *space, AnswerList answers)
{
    AnswerList all = {0};
    FOR_EACH (pin, space->pins)
        PUSH(arena, all, *pin);
    FOR_EACH (answer, answers)
        if (!answers_find(space->pins, answer->name))
            PUSH(arena, all, *answer);
    return all;
}

static bool next_suggestion(Search *search, Arena *scratch, AnswerList *answers)
{
    if (!search->space.points.count && search->space.pending.count)
        return pending_guess(scratch, &search->space, search->seed, answers);
    search->gave_up = search->strategy->aims && !search->persists && has_nothing_to_gain(&search->space);
    return !search->gave_up && search->strategy->suggest(search->state, scratch, &search->space, answers);
}

static bool next_point(Search *search, Arena *scratch, Proposal *proposal)
{
    Space *space = &search->space;
    AnswerList answers = {0};
    if (!next_start(search, &answers) && !next_suggestion(search, scratch, &answers))
        return false;
    proposal->answers = with_pins(space->arena, space, answers);
    return true;
}

StartList search_foresee(const Search *search, Arena *scratch, int count)
{
    StartList likely = {0}, suggested = {0};
    for (int next = search->started; next < search->starts.count && likely.count < count; next++)
        PUSH(scratch, likely, search->starts.items[next]);
    if (search->strategy->foresee && search->space.points.count && likely.count < count)
        suggested = search->strategy->foresee(search->state, scratch, &search->space, count - likely.count);
    FOR_EACH (answers, suggested)
        PUSH(scratch, likely, *answers);
    FOR_EACH (answers, likely)
        *answers = with_pins(scratch, &search->space, *answers);
    return likely;
}

bool search_next(Search *search, Proposal *proposal)
{
    const Space *space = &search->space;
    const Point *leader = search->noiseless ? NULL : space_leader(space);
    *proposal = (Proposal){.again = leader ? unsettled_score(space, leader) : NULL};
    if (proposal->again)
        return true;

    /* Once the search stalls, second looks take turns with new points. Once it has none, they have every turn. */
    Arena *scratch = arena_new();
    if (leader && !search->looked_again && space_has_stalled(space, leader, STALLED_POINTS))
        proposal->again = neighbour_timed_once(scratch, space, leader);
    search->looked_again = proposal->again;
    bool is_new = !proposal->again && next_point(search, scratch, proposal);
    if (leader && !is_new && !proposal->again)
        proposal->again = neighbour_timed_once(scratch, space, leader);
    arena_free(scratch);
    return is_new || proposal->again;
}
