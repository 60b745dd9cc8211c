/* The default strategy: it tries the point from which a model of the times so far expects the greatest gain.
 *
 * No space is searched whole for that point. The candidates are changes of one answer to the best points and to the
 * best candidates, and some that are drawn at random. Each keeps to the choices that a known point was asked, which is
 * all that can be told of a conditional space; and a choice that a change brings up takes its default. */
#include "autotune/search/draw.h"
#include "autotune/search/pending.h"
#include "autotune/search/rivals.h"
#include "autotune/search/strategy.h"
#include "autotune/search/surrogate.h"

#include <string.h>

/* These bound the cost of a suggestion, however large the space and however long the run. */
enum {
    MEMORY = 160,       /* points that are fitted */
    PARENTS = 4,        /* the best of them, whose changes are candidates */
    DRAWS = 200,        /* random candidates */
    SHORTLIST = 3,      /* the best candidates, whose own changes are candidates too */
    REFINEMENTS = 6,    /* how often that is done */
    MOST_CHANGES = 120, /* to one point; beyond that they are drawn at random */
};

/* Random points that come first where there are no defaults. */
enum { BLIND_POINTS = 5 };

typedef struct {
    Arena *arena;
    Dice dice;
    PointList memory; /* fastest first; it has room for MEMORY */
    int met;          /* how many of the space's points have been considered for it */
    RelevanceList relevances;
} Model;

typedef struct {
    int parent; /* the point in memory whose choices it takes */
    const int *levels;
    AnswerList answers;
    double promise;
    bool varied; /* its own changes have been considered */
} Candidate;

/* The hunt for one suggestion. */
typedef struct {
    Arena *arena;
    const Space *space;
    Dice *dice;
    PointList memory;
    const bool *fixed; /* for each dimension, whether it is left as it is; NULL if none is */
    Surrogate *surrogate;
    Candidate *best; /* the most promising first */
    int count, room;
    int *levels; /* room to work in */
} Hunt;

static void *start(Arena *arena, unsigned long seed)
{
    Model *model = NEW(arena, Model);
    *model = (Model){.arena = arena, .dice = dice_from(seed), .memory.items = NEW_ARRAY(arena, const Point *, MEMORY)};
    return model;
}

static void insert_by_time(PointList *points, const Point *point)
{
    int place = points->count++;
    for (; place > 0 && score_seconds(points->items[place - 1]->score) > score_seconds(point->score); place--)
        points->items[place] = points->items[place - 1];
    points->items[place] = point;
}

/* Once memory is full, a new point takes the place of a random one among the slower two thirds. */
static PointList recall(const Model *model, Dice *dice, Arena *scratch, const Space *space)
{
    PointList points = {NEW_ARRAY(scratch, const Point *, MEMORY), 0};
    FOR_EACH (point, model->memory)
        insert_by_time(&points, *point);
    for (int index = model->met; index < space->points.count; index++) {
        if (!space->points.items[index]->choices.count)
            continue;
        if (points.count == MEMORY) {
            points.count--;
            for (int place = MEMORY / 3 + dice_below(dice, MEMORY - MEMORY / 3); place < points.count; place++)
                points.items[place] = points.items[place + 1];
        }
        insert_by_time(&points, space->points.items[index]);
    }
    return points;
}

static size_t level_bytes(const Hunt *hunt)
{
    return sizeof(int) * (size_t)hunt->space->dimensions.count;
}

static AnswerList answers_for(const Hunt *hunt, int parent, const int *levels)
{
    const Point *point = hunt->memory.items[parent];
    AnswerList answers = {0};
    for (int asked = 0; asked < point->choices.count; asked++) {
        const Choice *choice = &point->choices.items[asked];
        int index = point->cells[asked].dimension;
        int value = hunt->space->dimensions.items[index].values.items[levels[index]];
        if (value != choice->preferred || hunt->space->restriction.allows)
            PUSH(hunt->arena, answers, (Answer){choice->name, value});
    }
    return answers;
}

static void consider(Hunt *hunt, int parent, const int *levels)
{
    const Listing *listing = hunt->space->listing;
    int row = listing ? listing_find(listing, levels) : 0;
    if (listing && (row < 0 || hunt->space->by_row[row]))
        return;
    double least = hunt->count < hunt->room ? -1 : hunt->best[hunt->count - 1].promise;
    double promise = surrogate_promise(hunt->surrogate, levels, least);
    bool wanted = promise > least;
    for (int place = 0; place < hunt->count && wanted; place++)
        wanted = memcmp(hunt->best[place].levels, levels, level_bytes(hunt)) != 0;
    if (!wanted)
        return;
    AnswerList answers = answers_for(hunt, parent, levels);
    Restriction restriction = hunt->space->restriction;
    if ((!listing && space_find(hunt->space, answers)) ||
        (restriction.allows && !restriction.allows(restriction.data, hunt->arena, answers)))
        return;
    int place = hunt->count < hunt->room ? hunt->count++ : hunt->count - 1;
    for (; place > 0 && hunt->best[place - 1].promise < promise; place--)
        hunt->best[place] = hunt->best[place - 1];
    hunt->best[place] =
        (Candidate){parent, arena_copy(hunt->arena, levels, level_bytes(hunt)), answers, promise, false};
}

/* Changes the levels that are being worked on. */
static void answer(Hunt *hunt, const Point *point, int asked, int value)
{
    int index = point->cells[asked].dimension;
    if (!hunt->fixed || !hunt->fixed[index])
        hunt->levels[index] = dimension_level(&hunt->space->dimensions.items[index], value);
}

static void consider_random_changes(Hunt *hunt, int parent, const int *levels, int changes)
{
    const Point *point = hunt->memory.items[parent];
    memcpy(hunt->levels, levels, level_bytes(hunt));
    for (; changes > 0; changes--) {
        int asked = dice_below(hunt->dice, point->choices.count);
        answer(hunt, point, asked, draw_other_value(hunt->dice, &point->choices.items[asked]));
    }
    if (memcmp(hunt->levels, levels, level_bytes(hunt)) != 0)
        consider(hunt, parent, hunt->levels);
}

static void consider_changes(Hunt *hunt, int parent, const int *levels)
{
    const Point *point = hunt->memory.items[parent];
    if (point_neighbour_count(point) > MOST_CHANGES) {
        for (int draw = 0; draw < MOST_CHANGES; draw++)
            consider_random_changes(hunt, parent, levels, 1);
        return;
    }
    for (int asked = 0; asked < point->choices.count; asked++) {
        int index = point->cells[asked].dimension;
        memcpy(hunt->levels, levels, level_bytes(hunt));
        FOR_EACH (value, point->choices.items[asked].values) {
            answer(hunt, point, asked, *value);
            if (hunt->levels[index] != levels[index])
                consider(hunt, parent, hunt->levels);
        }
    }
}

static void consider_any_answers(Hunt *hunt)
{
    for (int index = 0; index < hunt->space->dimensions.count; index++)
        hunt->levels[index] = dice_below(hunt->dice, hunt->space->dimensions.items[index].values.count);
    consider(hunt, 0, hunt->levels);
}

/* Listed rows; or else a few changes to any point, which may be of quite another kind than the best. Under a
 * restriction, most draws are of all answers at once. */
static void consider_draws(Hunt *hunt)
{
    const Listing *listing = hunt->space->listing;
    for (int draw = 0; draw < DRAWS; draw++) {
        if (hunt->space->restriction.allows && draw % 4) {
            consider_any_answers(hunt);
        } else if (!listing) {
            int parent = dice_below(hunt->dice, hunt->memory.count);
            consider_random_changes(hunt, parent, surrogate_levels(hunt->surrogate, parent), 1 + draw % 3);
        } else if (listing->rows.count > DRAWS) {
            consider(hunt, 0, listing->rows.items[dice_below(hunt->dice, listing->rows.count)]);
        } else if (draw < listing->rows.count) {
            consider(hunt, 0, listing->rows.items[draw]);
        }
    }
}

static void refine(Hunt *hunt)
{
    for (int round = 0; round < REFINEMENTS; round++) {
        int place = 0;
        while (place < hunt->count && hunt->best[place].varied)
            place++;
        if (place == hunt->count || place >= SHORTLIST)
            return;
        hunt->best[place].varied = true;
        consider_changes(hunt, hunt->best[place].parent, hunt->best[place].levels);
    }
}

static void run_hunt(Hunt *hunt, RelevanceList relevances)
{
    hunt->surrogate = surrogate_fit(hunt->arena, hunt->space, hunt->memory, relevances);
    hunt->best = NEW_ARRAY(hunt->arena, Candidate, hunt->room);
    hunt->levels = arena_allocate(hunt->arena, level_bytes(hunt));
    for (int parent = 0; parent < hunt->memory.count && parent < PARENTS; parent++)
        consider_changes(hunt, parent, surrogate_levels(hunt->surrogate, parent));
    consider_draws(hunt);
    refine(hunt);
}

/* Finds the `count` most promising points, or fewer. */
static Hunt hunt_for(const Model *model, Dice *dice, Arena *scratch, const Space *space, PointList memory, int count)
{
    memory = pending_imagined(scratch, space, memory);
    Hunt hunt = {scratch, space, dice, memory, .room = count > SHORTLIST ? count : SHORTLIST}, aside = hunt;
    if (!memory.count || (!space_has_defaults(space) && space->points.count < BLIND_POINTS))
        return hunt;
    Rivals rivals = rivals_due(dice, scratch, space, memory);
    aside.memory = rivals.points;
    aside.fixed = rivals.shared;
    if (aside.memory.count)
        run_hunt(&aside, model->relevances);
    if (aside.count)
        return aside;
    run_hunt(&hunt, model->relevances);
    return hunt;
}

static bool suggest(void *state, Arena *scratch, const Space *space, AnswerList *answers)
{
    Model *model = state;
    PointList memory = recall(model, &model->dice, scratch, space);
    Hunt hunt = hunt_for(model, &model->dice, scratch, space, memory, 1);
    model->met = space->points.count;
    model->memory.count = 0;
    FOR_EACH (point, memory)
        model->memory.items[model->memory.count++] = *point;
    while (model->relevances.count < space->dimensions.count)
        PUSH(model->arena, model->relevances, (Relevance){0});
    if (hunt.surrogate && !hunt.fixed)
        surrogate_learn(hunt.surrogate, model->relevances.items);
    if (!hunt.count)
        return draw_unseen(&model->dice, scratch, space, answers);
    *answers = hunt.best[0].answers;
    return true;
}

static StartList foresee(const void *state, Arena *scratch, const Space *space, int count)
{
    const Model *model = state;
    Dice dice = model->dice;
    Hunt hunt = hunt_for(model, &dice, scratch, space, recall(model, &dice, scratch, space), count);
    StartList likely = {0};
    for (int place = 0; place < hunt.count && place < count; place++)
        PUSH(scratch, likely, hunt.best[place].answers);
    return likely;
}

const Strategy model_strategy = {"model", start, suggest, foresee, true};
