/* The search is given the listing, which has no times, and is told each time only after it has asked. */
#include "autotune/replay/replay.h"

#include "autotune/measure/clock.h"
#include "autotune/search/dice.h"
#include "autotune/search/pending.h"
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

typedef struct {
    int row;
    Score *score; /* NULL while the lane is free */
} Lane;

static Lane begin_trial(Arena *arena, Space *space, AnswerList answers)
{
    Lane lane = {space_row(space, answers), NEW(arena, Score)};
    lane.score->is_pending = true;
    ChoiceList choices = choices_of(arena, space->listing, lane.row);
    space_add(space, answers, &choices, lane.score);
    return lane;
}

static void end_trial(Arena *arena, const Recording *recording, Space *space, Lane *lane, Replay *replay)
{
    const Record *records = recording->records.items;
    double milliseconds = records[lane->row].milliseconds;
    score_add(lane->score, isinf(milliseconds) ? OUTCOME_FAILED : OUTCOME_TIMED, milliseconds / 1e3);
    pending_settle(space, lane->score);
    lane->score = NULL;
    if (milliseconds < (replay->best < 0 ? INFINITY : records[replay->rows.items[replay->best]].milliseconds))
        replay->best = replay->rows.count;
    PUSH(arena, replay->rows, lane->row);
}

/* Returns false if no trial is pending even then. */
static bool fill_lanes(Search *search, const Recording *recording, const ReplayRequest *request, Lane *lanes)
{
    Space *space = &search->space;
    for (int index = 0; index < request->lanes.count; index++) {
        if (lanes[index].score)
            continue;
        Proposal proposal;
        if ((request->evaluations && space->points.count + space->pending.count >= request->evaluations) ||
            !search_next(search, &proposal))
            break;
        lanes[index] = begin_trial(space->arena, space, proposal.answers);
        request->lanes.begin(request->lanes.user, index,
                             request->cost_scale * recording->records.items[lanes[index].row].cost);
    }
    return space->pending.count > 0;
}

Replay replay_search(Arena *arena, const Recording *recording, const ReplayRequest *request)
{
    Arena *scratch = arena_new();
    Search *search = search_new(scratch, request->strategy, request->seed, (AnswerList){0}, (StartList){0});
    search->space.listing = with_defaults(scratch, &recording->listing, request);
    search->noiseless = true;
    search->persists = request->evaluations > 0;

    Replay replay = {.best = -1};
    Lane *lanes = NEW_ARRAY(scratch, Lane, request->lanes.count);
    clock_t began = clock();
    double started = clock_seconds();
    while (!replay.lost_lane && fill_lanes(search, recording, request, lanes)) {
        int ended = request->lanes.await(request->lanes.user);
        replay.lost_lane = ended < 0;
        if (ended >= 0)
            end_trial(arena, recording, &search->space, &lanes[ended], &replay);
    }
    replay.seconds = clock_seconds() - started;
    replay.search_seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    replay.gave_up = search->gave_up;
    arena_free(scratch);
    return replay;
}
