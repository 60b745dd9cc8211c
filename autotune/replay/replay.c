/* The search is given the listing, which has no times, and is told each time only after it has asked. */
#include "autotune/replay/replay.h"

#include "autotune/search/dice.h"
#include "autotune/search/search.h"

#include <math.h>
#include <time.h>

static ChoiceList choices_of(Arena *arena, const Listing *listing, int row)
{
    ChoiceList choices = {NEW_ARRAY(arena, Choice, listing->choices.count), listing->choices.count};
    for (int index = 0; index < choices.count; index++) {
        Choice *choice = &choices.items[index];
        *choice = listing->choices.items[index];
        choice->answer = choice->values.items[listing->rows.items[row][index]];
    }
    return choices;
}

/* A search begins at the defaults. whet's own trials have them first; in any other space a random row stands in. */
static const Listing *with_defaults(Arena *arena, const Listing *recorded, const ReplayRequest *request)
{
    Dice dice = dice_from(~request->seed);
    bool in_order = recorded->has_defaults || request->strategy == &exhaustive_strategy;
    Listing *listing = arena_copy(arena, recorded, sizeof *recorded);
    listing->choices = choices_of(arena, recorded, in_order ? 0 : dice_below(&dice, recorded->rows.count));
    FOR_EACH (choice, listing->choices)
        choice->preferred = choice->answer;
    return listing;
}

static int try_answers(Arena *arena, const Recording *recording, Space *space, AnswerList answers)
{
    int row = space_row(space, answers);
    double milliseconds = recording->records.items[row].milliseconds;
    Score *score = NEW(arena, Score);
    score_add(score, isinf(milliseconds) ? OUTCOME_FAILED : OUTCOME_TIMED, milliseconds / 1e3);
    ChoiceList choices = choices_of(arena, space->listing, row);
    space_add(space, answers, &choices, score);
    return row;
}

Replay replay_search(Arena *arena, const Recording *recording, const ReplayRequest *request)
{
    Arena *scratch = arena_new();
    Search *search = search_new(scratch, request->strategy, request->seed, (AnswerList){0}, (StartList){0});
    search->space.listing = with_defaults(scratch, &recording->listing, request);
    search->noiseless = true;
    search->persists = request->evaluations > 0;

    Replay replay = {.best = -1};
    double least = INFINITY;
    clock_t began = clock();
    for (Proposal proposal;
         (!request->evaluations || replay.rows.count < request->evaluations) && search_next(search, &proposal);) {
        int row = try_answers(scratch, recording, &search->space, proposal.answers);
        if (recording->records.items[row].milliseconds < least) {
            least = recording->records.items[row].milliseconds;
            replay.best = replay.rows.count;
        }
        PUSH(arena, replay.rows, row);
    }
    replay.search_seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    replay.gave_up = search->gave_up;
    arena_free(scratch);
    return replay;
}
