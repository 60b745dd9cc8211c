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
    const char *strategy;
    StartList starts;
    bool persists;
} Setting;

static const Search *search_with(Arena *arena, Setting setting)
{
    Search *search = search_new(arena, strategy_find(setting.strategy), setting.seed, setting.pins, setting.starts);
    search->persists = setting.persists;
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

static void the_climb_tries_the_defaults_and_then_flags(void **state)
{
    PointList points =
        search_with(arena_of(state), (Setting){.model = wide, .trials = 5, .strategy = "climb"})->space.points;
    assert_int_equal(points.items[0]->changes.count, 0);
    for (int index = 1; index < points.count; index++) {
        assert_true(points.items[index]->changes.count > 0);
        FOR_EACH (change, points.items[index]->changes)
            assert_contains("pqrs", change->name);
    }
}

static void a_small_space_is_tried_once_over_and_then_the_search_ends(void **state)
{
    StringList names = strategy_names(arena_of(state));
    FOR_EACH (name, names) {
        const Search *search = search_with(arena_of(state), (Setting){conditional, 1000, .strategy = *name});
        assert_int_equal(search->space.points.items[0]->changes.count, 0);
        assert_int_equal(search->space.points.count, 32);
        assert_true(true_time_of_leader(search) == 1);
        assert_false(search->gave_up);
    }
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

static void try_odd_timings(Arena *arena, const char *strategy, int step)
{
    static const double factors[] = {0.1, 10};
    for (int timing = 1; timing <= 40; timing += step)
        for (int index = 0; index < COUNT_OF(factors); index++) {
            Setting setting = {wide, 120, .odd_timing = timing, .odd_factor = factors[index], .strategy = strategy};
            assert_true(true_time_of_leader(search_with(arena, setting)) == 1);
        }
}

static void one_odd_timing_never_decides_the_result(void **state)
{
    try_odd_timings(arena_of(state), "climb", 1);
    try_odd_timings(arena_of(state), "model", 5);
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
    StringList names = strategy_names(arena_of(state));
    FOR_EACH (name, names) {
        const Search *search =
            search_with(arena_of(state), (Setting){defaults_fail_and_some_crash, 99, .strategy = *name});
        assert_int_equal(search->space.points.count, 8);
        assert_true(true_time_of_leader(search) == 1);
    }
}

static void a_pin_holds_in_every_trial(void **state)
{
    AnswerList pins = answers_with(arena_of(state), (AnswerList){0}, (Answer){"copies", 1});
    StringList names = strategy_names(arena_of(state));
    FOR_EACH (name, names) {
        const Search *search =
            search_with(arena_of(state), (Setting){conditional, 99, .pins = pins, .strategy = *name});
        assert_int_equal(search->space.points.count, 8);
        FOR_EACH (point, search->space.points)
            assert_int_equal(choices_find((*point)->choices, "copies")->answer, 1);
    }
}

static double fingerprint(Arena *arena, const char *strategy, unsigned long seed)
{
    double sum = 0;
    PointList points =
        search_with(arena, (Setting){.model = wide, .trials = 100, .seed = seed, .strategy = strategy})->space.points;
    FOR_EACH (point, points)
        sum = sum * 1.01 + score_seconds((*point)->score);
    return sum;
}

static void the_seed_alone_decides_the_order(void **state)
{
    StringList names = strategy_names(arena_of(state));
    FOR_EACH (name, names) {
        double first = fingerprint(arena_of(state), *name, 1);
        assert_true(fingerprint(arena_of(state), *name, 1) == first);
        assert_int_equal(fingerprint(arena_of(state), *name, 2) == first, !strcmp(*name, "exhaustive"));
    }
}

static void strategies_are_found_by_name(void **state)
{
    (void)state;
    assert_ptr_equal(strategy_find(NULL), &model_strategy);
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
    Setting setting = {two_sizes, .trials = 2, .pins = {&(Answer){"pinned", 1}, 1}, .strategy = "climb"};
    StartList likely = search_foresee(search_with(arena, setting), arena, 2);
    assert_int_equal(likely.count, 2);
    assert_int_equal(answers_find(likely.items[1], "pinned")->value, 1);
    setting.trials = 4;
    const Space *later = &search_with(arena, setting)->space;
    for (int k = 0; k < likely.count; k++)
        assert_ptr_equal(space_find(later, likely.items[k]), later->points.items[2 + k]);
}

static void the_model_foresees_its_next_trial(void **state)
{
    Arena *arena = arena_of(state);
    const Search *search = search_with(arena, (Setting){wide, .trials = 12});
    StartList likely = search_foresee(search, arena, 8);
    assert_int_equal(likely.count, 8);
    const Space *later = &search_with(arena, (Setting){wide, .trials = 13})->space;
    int hits = 0;
    FOR_EACH (answers, likely) {
        assert_null(space_find(&search->space, *answers));
        hits += space_find(later, *answers) != NULL;
    }
    assert_int_equal(hits, 1);
}

static void starts_follow_the_defaults_and_are_built_upon(void **state)
{
    Arena *arena = arena_of(state);
    Answer near_best[] = {{"a", 1}, {"b", 32}, {"d", 16}, {"e", 2}, {"f", 32}, {"q", 1}, {"s", 1}, {"gone", 3}};
    AnswerList starts[] = {{&(Answer){"a", 999}, 1}, {near_best, COUNT_OF(near_best)}};
    const Search *search = search_with(arena, (Setting){wide, 2, .starts = {starts, COUNT_OF(starts)}});
    assert_int_equal(search->space.points.items[0]->changes.count, 0);
    assert_int_equal(search->space.points.items[1]->changes.count, COUNT_OF(near_best) - 1);

    search = search_with(arena, (Setting){wide, 14, .starts = {starts, COUNT_OF(starts)}});
    assert_true(true_time_of_leader(search) < true_time_of_leader(search_with(arena, (Setting){wide, .trials = 14})));
}

static void thirty_aimed_trials_beat_a_hundred_random_ones(void **state)
{
    double model = 0, evolution = 0, random = 0;
    for (unsigned long seed = 0; seed < 5; seed++) {
        model += log(true_time_of_leader(search_with(arena_of(state), (Setting){wide, 30, .seed = seed})));
        evolution +=
            log(true_time_of_leader(search_with(arena_of(state), (Setting){wide, 100, seed, .strategy = "evolution"})));
        random +=
            log(true_time_of_leader(search_with(arena_of(state), (Setting){wide, 100, seed, .strategy = "random"})));
    }
    assert_true(model < random / 2);
    assert_true(evolution < random / 2);
}

/* The other branch starts out slower. */
static double better_once_tuned(Asker *asker)
{
    if (!ASK("tiled", 0, 0, 1))
        return 2 + wide(asker) / 100;
    double height = distance(ASK("height", 8, 2, 4, 8, 16, 32), 32);
    return 1 + 0.3 * (height + distance(ASK("width", 8, 2, 4, 8, 16, 32), 2));
}

static void a_branch_whose_defaults_lose_is_still_searched(void **state)
{
    assert_true(true_time_of_leader(search_with(arena_of(state), (Setting){better_once_tuned, .trials = 100})) == 1);
}

static double level(Asker *asker)
{
    return 1 + wide(asker) / 1e6;
}

static void the_search_stops_when_gains_do_and_soonest_on_level_ground(void **state)
{
    Arena *arena = arena_of(state);
    const Search *hilly = search_with(arena, (Setting){wide, .trials = 1000});
    const Search *flat = search_with(arena, (Setting){level, .trials = 1000});
    assert_true(hilly->gave_up && flat->gave_up);
    assert_true(true_time_of_leader(hilly) == 1);
    assert_in_range(hilly->space.points.count, 200, 300);
    assert_in_range(flat->space.points.count, 50, 100);
    assert_int_equal(search_with(arena, (Setting){level, 250, .persists = true})->space.points.count, 250);
    assert_int_equal(search_with(arena, (Setting){level, 250, .strategy = "random"})->space.points.count, 250);
}

/* Forty choices of 7 values, and one of 2000. */
static double vast(Asker *asker)
{
    enum { COUNT = 2000 };
    int values[COUNT];
    for (int index = 0; index < COUNT; index++)
        values[index] = index + 1;
    double time = 1 + distance(ask(asker, "long", 10, values, COUNT), 700);
    for (int index = 0; index < 40; index++)
        time += distance(ASK(arena_format(asker->arena, "size%d", index), 8, 1, 2, 4, 8, 16, 32, 64), 8) / 10;
    return time;
}

static void a_space_that_cannot_be_listed_is_searched(void **state)
{
    assert_true(true_time_of_leader(search_with(arena_of(state), (Setting){vast, .trials = 150})) < 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(what_is_foreseen_comes_next),
        WORKSPACE_TEST(the_climb_tries_the_defaults_and_then_flags),
        WORKSPACE_TEST(a_small_space_is_tried_once_over_and_then_the_search_ends),
        WORKSPACE_TEST(the_table_knows_under_which_answers_a_choice_was_asked),
        WORKSPACE_TEST(a_minute_of_trials_finds_the_best_of_two_million),
        WORKSPACE_TEST(one_odd_timing_never_decides_the_result),
        WORKSPACE_TEST(two_changes_that_only_win_together_are_found),
        WORKSPACE_TEST(failures_and_crashes_are_stepped_over),
        WORKSPACE_TEST(a_pin_holds_in_every_trial),
        WORKSPACE_TEST(the_seed_alone_decides_the_order),
        WORKSPACE_TEST(the_model_foresees_its_next_trial),
        WORKSPACE_TEST(starts_follow_the_defaults_and_are_built_upon),
        WORKSPACE_TEST(thirty_aimed_trials_beat_a_hundred_random_ones),
        WORKSPACE_TEST(a_branch_whose_defaults_lose_is_still_searched),
        WORKSPACE_TEST(the_search_stops_when_gains_do_and_soonest_on_level_ground),
        WORKSPACE_TEST(a_space_that_cannot_be_listed_is_searched),
        cmocka_unit_test(strategies_are_found_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
