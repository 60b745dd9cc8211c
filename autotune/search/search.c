/* What every strategy shares: the starting points, the pins, and distrust of a single timing. */
#include "autotune/search/search.h"

#include <math.h>
#include <string.h>

/* Two timings that are further apart than this share need a third to settle them. */
static const double AGREEMENT = 0.08;

/* The first is the default. */
static const Strategy *const strategies[] = {
    &climb_strategy,
};

const Strategy *strategy_find(const char *name)
{
    for (int index = 0; index < COUNT_OF(strategies); index++)
        if (!name || !strcmp(strategies[index]->name, name))
            return strategies[index];
    return NULL;
}

Search *search_new(Arena *arena, const Strategy *strategy, unsigned long seed, AnswerList pins, StartList starts)
{
    Search *search = NEW(arena, Search);
    search->space = (Space){.arena = arena, .pins = pins};
    search->strategy = strategy;
    search->state = strategy->start(arena, seed);
    PUSH(arena, search->starts, (AnswerList){0});
    FOR_EACH (start, starts)
        PUSH(arena, search->starts, *start);
    return search;
}

void score_add(Score *score, Outcome outcome, double seconds)
{
    if (score->timing_count == MAX_TIMINGS)
        score->timing_count--;
    if (!score->timing_count || score->outcome != OUTCOME_FAILED)
        score->outcome = outcome;
    score->timings[score->timing_count++] = seconds;
}

static bool is_settled(const Score *score)
{
    if (score->timing_count == 2)
        return fabs(score->timings[0] - score->timings[1]) <= AGREEMENT * score_seconds(score);
    return score->timing_count == MAX_TIMINGS;
}

/* A leader is timed again before it is followed. If that costs it the lead, it still gets the third timing, since the
 * second may have been the unlucky one. */
static Score *unsettled_score(const Space *space)
{
    FOR_EACH (point, space->points) {
        Score *score = (*point)->score;
        if (score->outcome == OUTCOME_TIMED && score->timing_count > 1 && !is_settled(score))
            return score;
    }
    const Point *leader = space_leader(space);
    return leader && !is_settled(leader->score) ? leader->score : NULL;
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

bool search_next(Search *search, Proposal *proposal)
{
    Space *space = &search->space;
    *proposal = (Proposal){.again = unsettled_score(space)};
    if (proposal->again)
        return true;

    Arena *scratch = arena_new();
    AnswerList answers = {0};
    bool found = next_start(search, &answers) || search->strategy->suggest(search->state, scratch, space, &answers);
    proposal->answers = space->pins;
    FOR_EACH (answer, answers)
        if (!answers_find(space->pins, answer->name))
            PUSH(space->arena, proposal->answers, *answer);
    arena_free(scratch);
    return found;
}
