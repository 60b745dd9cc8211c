/* Hill climbing for a budget of about a hundred trials.
 *
 * It changes one answer of the leader at a time, the likeliest big wins first. Once no such move is left it takes turns
 * among three ways out of a local optimum: two of the leader's better moves at once, a move from a runner-up, and a
 * random jump. */
#include "autotune/search/dice.h"
#include "autotune/search/strategy.h"

#include <math.h>
#include <stdlib.h>

enum { RUNNERS_UP = 8, PAIRED_MOVES = 12, RANDOM_ATTEMPTS = 50 };

typedef struct {
    Dice dice;
    int escapes;
} Climb;

typedef struct {
    Answer answer;
    double cost; /* moves with less are tried first */
    int order;   /* and this settles ties */
} Move;

typedef LIST(Move) MoveList;

/* What one suggestion works with. */
typedef struct {
    Climb *climb;
    Arena *arena;
    const Space *space;
    PointList ranking; /* never empty: while nothing has a time, it is all the points */
} View;

static void *start(Arena *arena, unsigned long seed)
{
    Climb *climb = NEW(arena, Climb);
    climb->dice = dice_from(seed);
    return climb;
}

/* A flag, a specializer, or an index into other alternatives. These change a variant's shape; sizes only trim it. */
static bool is_structural(const Choice *choice)
{
    bool counts_from_zero = true;
    for (int position = 0; position < choice->values.count; position++)
        counts_from_zero &= choice->values.items[position] == position;
    return counts_from_zero;
}

static int by_cost(const void *a, const void *b)
{
    const Move *first = a, *second = b;
    return first->cost < second->cost ? -1 : first->cost > second->cost ? 1 : first->order - second->order;
}

static MoveList cheapest_first(MoveList moves)
{
    if (moves.count)
        qsort(moves.items, (size_t)moves.count, sizeof *moves.items, by_cost);
    return moves;
}

/* Every change of one answer. A move that was tried from an earlier leader waits behind those that never were, or each
 * small gain would start the list again and its end would never be reached. */
static MoveList moves_from(const View *view, const Point *point)
{
    MoveList moves = {0};
    FOR_EACH (choice, point->choices) {
        const Dimension *dimension = space_dimension(view->space, choice->name);
        int here = choice_position(choice, choice->answer);
        bool structural = is_structural(choice);
        for (int position = 0; position < choice->values.count; position++) {
            if (position == here)
                continue;
            Answer answer = {choice->name, choice->values.items[position]};
            int reach = structural ? 0 : abs(position - here) == 1 ? 2 : 5;
            int uses = dimension->uses.items[dimension_level(dimension, answer.value)];
            Move move = {answer, reach + 3 * uses, moves.count};
            PUSH(view->arena, moves, move);
        }
    }
    return cheapest_first(moves);
}

/* Returns the cost of the cheapest untried move; infinite if there is none. */
static double cheapest_move(const View *view, const Point *point, AnswerList *answers)
{
    MoveList moves = moves_from(view, point);
    FOR_EACH (move, moves) {
        *answers = answers_with(view->arena, point->changes, move->answer);
        if (space_is_open(view->space, *answers))
            return move->cost;
    }
    return INFINITY;
}

static bool combine_moves(const View *view, AnswerList *answers)
{
    const Point *leader = view->ranking.items[0];
    MoveList moves = moves_from(view, leader), by_time = {0};
    FOR_EACH (move, moves) {
        const Point *reached = space_find(view->space, answers_with(view->arena, leader->changes, move->answer));
        if (reached && reached->score != leader->score)
            PUSH(view->arena, by_time, (Move){move->answer, score_seconds(reached->score), (int)(move - moves.items)});
    }
    by_time = cheapest_first(by_time);
    for (int second = 1; second < by_time.count && second < PAIRED_MOVES; second++)
        for (int first = 0; first < second; first++) {
            *answers = answers_with(view->arena, leader->changes, by_time.items[first].answer);
            *answers = answers_with(view->arena, *answers, by_time.items[second].answer);
            if (space_is_open(view->space, *answers))
                return true;
        }
    return false;
}

/* A point that asks what the leader does not is another kind of variant, whose defaults may not show it at its best. */
static bool asks_something_else(const Point *point, const Point *leader)
{
    for (int asked = 0; asked < point->choices.count; asked++) {
        bool alike = asked < leader->choices.count && leader->cells[asked].dimension == point->cells[asked].dimension;
        if (!alike && !choices_find(leader->choices, point->choices.items[asked].name))
            return true;
    }
    return false;
}

static bool move_from_runner_up(const View *view, AnswerList *answers)
{
    double least = INFINITY;
    int others = 0;
    for (int rank = 1; rank < view->ranking.count && others < RUNNERS_UP; rank++) {
        const Point *point = view->ranking.items[rank];
        if (rank > RUNNERS_UP && !asks_something_else(point, view->ranking.items[0]))
            continue;
        others += rank > RUNNERS_UP;
        AnswerList moved = {0};
        double cost = cheapest_move(view, point, &moved);
        if (cost < least) {
            least = cost;
            *answers = moved;
        }
    }
    return !isinf(least);
}

static bool jump_at_random(const View *view, AnswerList *answers)
{
    Climb *climb = view->climb;
    for (int attempt = 0; attempt < RANDOM_ATTEMPTS; attempt++) {
        int among = view->ranking.count < attempt + 3 ? view->ranking.count : attempt + 3;
        const Point *point = view->ranking.items[dice_below(&climb->dice, among)];
        *answers = point->changes;
        for (int left = 2 + dice_below(&climb->dice, 3); left > 0 && point->choices.count; left--) {
            const Choice *choice = &point->choices.items[dice_below(&climb->dice, point->choices.count)];
            int value = choice->values.items[dice_below(&climb->dice, choice->values.count)];
            if (value != choice->answer)
                *answers = answers_with(view->arena, *answers, (Answer){choice->name, value});
        }
        if (space_is_open(view->space, *answers))
            return true;
    }
    return false;
}

static bool suggest(void *state, Arena *scratch, const Space *space, AnswerList *answers)
{
    View view = {state, scratch, space, space_ranking(scratch, space)};
    if (!view.ranking.count)
        view.ranking = space->points;
    if (!isinf(cheapest_move(&view, view.ranking.items[0], answers)))
        return true;

    static bool (*const escapes[])(const View *, AnswerList *) = {move_from_runner_up, combine_moves, jump_at_random};
    for (int turn = 0; turn < COUNT_OF(escapes); turn++)
        if (escapes[view.climb->escapes++ % COUNT_OF(escapes)](&view, answers))
            return true;
    return space_find_unseen(scratch, space, answers);
}

static StartList foresee(const void *state, Arena *scratch, const Space *space, int count)
{
    (void)state;
    View view = {NULL, scratch, space, space_ranking(scratch, space)};
    MoveList moves = view.ranking.count ? moves_from(&view, view.ranking.items[0]) : (MoveList){0};
    StartList likely = {0};
    FOR_EACH (move, moves) {
        AnswerList answers = answers_with(scratch, view.ranking.items[0]->changes, move->answer);
        if (likely.count < count && !space_find(space, answers))
            PUSH(scratch, likely, answers);
    }
    return likely;
}

const Strategy climb_strategy = {"climb", start, suggest, foresee, true};
