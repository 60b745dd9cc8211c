/* The search while many trials are under way. */
#include "autotune/search/pending.h"
#include "autotune/search/search.h"
#include "tests/support/workspace.h"

#include <stdlib.h>

enum { SIDE = 12, AT_ONCE = 15 };

typedef struct {
    Score *score;
    int x, y;
} Cast;

typedef struct {
    Arena *arena;
    Search *search;
    LIST(Cast *) under_way;
    int proposed[SIDE][SIDE];
} Trials;

static Choice choice_of(Arena *arena, const char *name, AnswerList answers)
{
    const Answer *answer = answers_find(answers, name);
    Choice choice = {.name = name, .preferred = 1, .answer = answer ? answer->value : 1};
    for (int value = 1; value <= SIDE; value++)
        PUSH(arena, choice.values, value);
    return choice;
}

static bool begin_one(Trials *trials)
{
    Arena *arena = trials->arena;
    Proposal proposal;
    if (!search_next(trials->search, &proposal))
        return false;
    Cast *cast = proposal.again ? proposal.again->variant : NEW(arena, Cast);
    if (proposal.again) {
        assert_false(proposal.again->is_pending);
        proposal.again->is_pending = true;
    } else {
        ChoiceList choices = {0};
        PUSH(arena, choices, choice_of(arena, "x", proposal.answers));
        PUSH(arena, choices, choice_of(arena, "y", proposal.answers));
        *cast = (Cast){NEW(arena, Score), choices.items[0].answer, choices.items[1].answer};
        *cast->score = (Score){.variant = cast, .is_pending = true};
        trials->proposed[cast->x - 1][cast->y - 1]++;
        space_add(&trials->search->space, proposal.answers, &choices, cast->score);
    }
    PUSH(arena, trials->under_way, cast);
    return true;
}

static void end_one(Trials *trials, int place)
{
    Cast *cast = trials->under_way.items[place];
    trials->under_way.items[place] = trials->under_way.items[--trials->under_way.count];
    score_add(cast->score, OUTCOME_TIMED, 1 + abs(cast->x - 8) + 1.1 * abs(cast->y - 5));
    pending_settle(&trials->search->space, cast->score);
}

static void each_strategy_tries_each_point_once_whatever_the_order_of_results(void **state)
{
    StringList names = strategy_names(*state);
    FOR_EACH (name, names) {
        Trials trials = {*state,
                         .search = search_new(*state, strategy_find(*name), 1, (AnswerList){0}, (StartList){0})};
        trials.search->persists = true;
        for (int turn = 0;; turn++) {
            while (trials.under_way.count < AT_ONCE && begin_one(&trials))
                continue;
            if (!turn)
                assert_int_equal(trials.under_way.count, AT_ONCE);
            if (!trials.under_way.count)
                break;
            end_one(&trials, turn * 7 % trials.under_way.count);
        }
        for (int cell = 0; cell < SIDE * SIDE; cell++)
            assert_int_equal(trials.proposed[cell / SIDE][cell % SIDE], 1);
        const Cast *best = space_leader(&trials.search->space)->score->variant;
        assert_true(best->x == 8 && best->y == 5);
        assert_int_equal(trials.search->space.points.count, SIDE * SIDE);
    }
}

static void a_pending_point_is_imagined_at_the_median_and_cannot_lead(void **state)
{
    Trials trials = {*state, .search = search_new(*state, strategy_find(NULL), 1, (AnswerList){0}, (StartList){0})};
    const Space *space = &trials.search->space;
    for (int count = 0; count < 7; count++)
        assert_true(begin_one(&trials));
    assert_null(space_leader(space));
    for (int count = 0; count < 4; count++)
        end_one(&trials, 0);
    PointList known = space_ranking(*state, space), all = pending_imagined(*state, space, known);
    assert_int_equal(known.count, 4);
    assert_int_equal(all.count, 7);
    assert_ptr_equal(all.items[0], known.items[0]);
    for (int place = 2; place < 5; place++) {
        assert_ptr_equal(all.items[place]->cells, space->pending.items[place - 2]->cells);
        assert_ptr_equal(all.items[place]->score, known.items[2]->score);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_strategy_tries_each_point_once_whatever_the_order_of_results),
        ARENA_TEST(a_pending_point_is_imagined_at_the_median_and_cannot_lead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
