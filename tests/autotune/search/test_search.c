/* The search, on made-up specializers whose times are known. */
#include "autotune/search/search.h"
#include "tests/support/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    AnswerList answers;
    ChoiceList choices;
} Asker;

/* Asks its questions and returns its time: infinite if it fails, and NaN if it crashes before answering. */
typedef double (*Model)(Asker *asker);

static int ask(Asker *asker, const char *name, int preferred, const int *values, int count)
{
    Choice choice = {.name = name, .preferred = preferred, .answer = preferred};
    for (int index = 0; index < count; index++)
        PUSH(asker->arena, choice.values, values[index]);
    const Answer *given = answers_find(asker->answers, name);
    if (given && choice_position(&choice, given->value) >= 0)
        choice.answer = given->value;
    PUSH(asker->arena, asker->choices, choice);
    return choice.answer;
}

#define ASK(name, preferred, ...) ask(asker, name, preferred, (int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

typedef struct {
    Model model;
    int trials;
    unsigned long seed;
    AnswerList pins;
    int odd_timing;    /* which timing, from 1, is off */
    double odd_factor; /* and by how much */
} Setting;

static const Search *search_with(Arena *arena, Setting setting)
{
    Search *search = search_new(arena, strategy_find(NULL), setting.seed, setting.pins, (StartList){0});
    Proposal proposal;
    for (int timing = 1; search->space.points.count < setting.trials && search_next(search, &proposal); timing++) {
        Score *score = proposal.again;
        if (!score) {
            assert_null(space_find(&search->space, proposal.answers));
            Asker asker = {arena, proposal.answers, {0}};
            double seconds = setting.model(&asker);
            score = NEW(arena, Score);
            score->variant = arena_copy(arena, &seconds, sizeof seconds);
            space_add(&search->space, proposal.answers, isnan(seconds) ? NULL : &asker.choices, score);
        }
        double seconds = *(double *)score->variant * (timing == setting.odd_timing ? setting.odd_factor : 1);
        score_add(score, isfinite(seconds) ? OUTCOME_TIMED : OUTCOME_FAILED, seconds);
    }
    return search;
}

static double true_time_of_leader(const Search *search)
{
    return *(double *)space_leader(&search->space)->score->variant;
}

static Arena *arena_of(void **state)
{
    return ((Workspace *)*state)->arena;
}

static double distance(int value, int best)
{
    return fabs(log2(value) - log2(best));
}

/* 4 * 2 + 4 * 2 * 3 = 32 variants; the best takes 1. */
static double conditional(Asker *asker)
{
    double time = 1 + distance(ASK("copies", 2, 1, 2, 4, 8), 8);
    time *= ASK("threads", 0, 0, 1) ? 1 : 2;
    return time * (ASK("tile", 0, 0, 1) ? 1 + distance(ASK("tile.size", 16, 16, 32, 64), 64) : 1.5);
}

/* 7^6 * 2^4 variants; the best takes 1. */
static double wide(Asker *asker)
{
    static const char *const sizes[] = {"a", "b", "c", "d", "e", "f"}, *const flags[] = {"p", "q", "r", "s"};
    static const int best[] = {1, 64, 8, 16, 2, 32};
    double time = 1;
    for (int index = 0; index < COUNT_OF(sizes); index++)
        time *= 1 + 0.1 * distance(ASK(sizes[index], 8, 1, 2, 4, 8, 16, 32, 64), best[index]);
    for (int index = 0; index < COUNT_OF(flags); index++)
        time *= ASK(flags[index], 0, 0, 1) == index % 2 ? 1 : 2;
    return time;
}

static void defaults_come_first_and_flags_before_sizes(void **state)
{
    PointList points = search_with(arena_of(state), (Setting){.model = wide, .trials = 5})->space.points;
    assert_int_equal(points.items[0]->changes.count, 0);
    for (int index = 1; index < points.count; index++) {
        assert_true(points.items[index]->changes.count > 0);
        FOR_EACH (change, points.items[index]->changes)
            assert_contains("pqrs", change->name);
    }
}

static void a_small_space_is_tried_once_over_and_then_the_search_ends(void **state)
{
    const Search *search = search_with(arena_of(state), (Setting){.model = conditional, .trials = 1000});
    assert_int_equal(search->space.points.count, 32);
    assert_true(true_time_of_leader(search) == 1);
}

static void the_table_knows_under_which_answers_a_choice_was_asked(void **state)
{
    const Space *space = &search_with(arena_of(state), (Setting){.model = conditional, .trials = 1000})->space;
    const Dimension *size = space_dimension(space, "tile.size");
    assert_int_equal(size->values.count, 3);
    assert_int_equal(size->asked.count, 24);
    FOR_EACH (point, size->asked)
        assert_int_equal(choices_find((*point)->choices, "tile")->answer, 1);

    /* An answer to a question that is not asked changes nothing. */
    AnswerList idle = answers_with(arena_of(state), (AnswerList){0}, (Answer){"tile.size", 64});
    assert_ptr_equal(space_find(space, idle), space->points.items[0]);
}

static void a_minute_of_trials_finds_the_best_of_two_million(void **state)
{
    assert_true(true_time_of_leader(search_with(arena_of(state), (Setting){.model = wide, .trials = 60})) == 1);
}

static void one_odd_timing_never_decides_the_result(void **state)
{
    static const double factors[] = {0.1, 10};
    for (int timing = 1; timing <= 40; timing++)
        for (int index = 0; index < COUNT_OF(factors); index++) {
            Setting setting = {.model = wide, .trials = 120, .odd_timing = timing, .odd_factor = factors[index]};
            assert_true(true_time_of_leader(search_with(arena_of(state), setting)) == 1);
        }
}

/* Either flag alone loses. */
static double needs_a_pair(Asker *asker)
{
    int first = ASK("interchange", 0, 0, 1), second = ASK("lanes", 0, 0, 1);
    return wide(asker) * (first && second ? 1 : first || second ? 3.1 : 3);
}

static void two_changes_that_only_win_together_are_found(void **state)
{
    assert_true(true_time_of_leader(search_with(arena_of(state), (Setting){.model = needs_a_pair, .trials = 100})) ==
                1);
}

static double defaults_fail_and_some_crash(Asker *asker)
{
    int size = ASK("size", 4, 1, 2, 4, 8), flag = ASK("flag", 0, 0, 1);
    return size == 4 ? INFINITY : flag ? NAN : (double)size;
}

static void failures_and_crashes_are_stepped_over(void **state)
{
    const Search *search = search_with(arena_of(state), (Setting){.model = defaults_fail_and_some_crash, .trials = 99});
    assert_int_equal(search->space.points.count, 8);
    assert_true(true_time_of_leader(search) == 1);
}

static void a_pin_holds_in_every_trial(void **state)
{
    AnswerList pins = answers_with(arena_of(state), (AnswerList){0}, (Answer){"copies", 1});
    const Search *search = search_with(arena_of(state), (Setting){.model = conditional, .trials = 99, .pins = pins});
    assert_int_equal(search->space.points.count, 8);
    FOR_EACH (point, search->space.points)
        assert_int_equal(choices_find((*point)->choices, "copies")->answer, 1);
}

static double fingerprint(Arena *arena, unsigned long seed)
{
    double sum = 0;
    PointList points = search_with(arena, (Setting){.model = wide, .trials = 150, .seed = seed})->space.points;
    FOR_EACH (point, points)
        sum = sum * 1.01 + score_seconds((*point)->score);
    return sum;
}

static void the_seed_alone_decides_the_order(void **state)
{
    double first = fingerprint(arena_of(state), 1);
    assert_true(fingerprint(arena_of(state), 1) == first);
    assert_true(fingerprint(arena_of(state), 2) != first);
}

static void strategies_are_found_by_name(void **state)
{
    (void)state;
    assert_ptr_equal(strategy_find("climb"), &climb_strategy);
    assert_null(strategy_find("guess"));
}

static double two_sizes(Asker *asker)
{
    return ASK("width", 2, 1, 2, 4, 8) + ASK("height", 1, 1, 2) + ASK("pinned", 0, 0, 1);
}

static void what_is_foreseen_comes_next(void **state)
{
    Arena *arena = arena_of(state);
    Setting setting = {two_sizes, .trials = 2, .pins = {&(Answer){"pinned", 1}, 1}};
    StartList likely = search_foresee(search_with(arena, setting), arena, 2);
    assert_int_equal(likely.count, 2);
    assert_int_equal(answers_find(likely.items[1], "pinned")->value, 1);
    setting.trials = 4;
    const Space *later = &search_with(arena, setting)->space;
    for (int k = 0; k < likely.count; k++)
        assert_ptr_equal(space_find(later, likely.items[k]), later->points.items[2 + k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(what_is_foreseen_comes_next),
        WORKSPACE_TEST(defaults_come_first_and_flags_before_sizes),
        WORKSPACE_TEST(a_small_space_is_tried_once_over_and_then_the_search_ends),
        WORKSPACE_TEST(the_table_knows_under_which_answers_a_choice_was_asked),
        WORKSPACE_TEST(a_minute_of_trials_finds_the_best_of_two_million),
        WORKSPACE_TEST(one_odd_timing_never_decides_the_result),
        WORKSPACE_TEST(two_changes_that_only_win_together_are_found),
        WORKSPACE_TEST(failures_and_crashes_are_stepped_over),
        WORKSPACE_TEST(a_pin_holds_in_every_trial),
        WORKSPACE_TEST(the_seed_alone_decides_the_order),
        cmocka_unit_test(strategies_are_found_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
