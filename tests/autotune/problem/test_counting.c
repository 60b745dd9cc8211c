/* Counting a problem's configurations, and walking them as choices. */
#include "ast/text.h"
#include "autotune/problem/problem.h"
#include "autotune/search/dice.h"
#include "autotune/search/search.h"
#include "tests/support/workspace.h"

#include <math.h>
#include <string.h>

static const AnswerList NO_ANSWERS = {0};

/* Parameters a, b, ... that all have these values, and conditions between semicolons. */
static const TuningProblem *space_of(Arena *arena, int count, const char *values, const char *conditions)
{
    Text text = {.arena = arena};
    text_add(&text, "{\"ConfigurationSpace\": {\"TuningParameters\": [");
    for (int index = 0; index < count; index++)
        text_add(&text, "%s{\"Name\": \"%c\", \"Values\": \"%s\"}", index ? "," : "", 'a' + index, values);
    text_add(&text, "], \"Conditions\": [");
    for (char *rest = *conditions ? arena_format(arena, "%s", conditions) : NULL; rest;) {
        const char *condition = strsep(&rest, ";");
        text_add(&text, "{\"Expression\": \"%s\"}%s", condition, rest ? "," : "");
    }
    text_add(&text, "]}}");
    const char *error = NULL;
    const TuningProblem *problem = problem_parse(arena, "p.json", text_string(&text), &error);
    if (!problem)
        fail_msg("%s", error);
    return problem;
}

static ProblemCount count_of(Arena *arena, const TuningProblem *problem, AnswerList pins)
{
    ProblemCount count;
    const char *error = NULL;
    if (!problem_count(arena, problem, pins, 0, &count, &error))
        fail_msg("%s", error);
    return count;
}

static void assert_exactly(Arena *arena, const TuningProblem *problem, const char *digits)
{
    ProblemCount count = count_of(arena, problem, NO_ANSWERS);
    assert_string_equal(count.digits, digits);
    assert_true(count.is_exact);
}

/* Runs a search to its end or the limit, and returns how many points it tried. Each must be valid and new. */
static int search_through(Arena *arena, const TuningProblem *problem, const char *strategy, AnswerList pins, int limit)
{
    Search *search = search_new(arena, strategy_find(strategy), 1, pins, (StartList){0});
    search->noiseless = search->persists = true;
    search->space.restriction = problem_restriction(problem);
    StringList seen = {0};
    for (Proposal proposal; seen.count < limit && search_next(search, &proposal);) {
        ChoiceList choices = {0};
        const char *error = NULL;
        ProblemConfiguration configuration = problem_choose(arena, problem, pins, proposal.answers, &choices, &error);
        if (!configuration)
            break;
        assert_null(problem_broken_condition(arena, problem, configuration, &error));
        const char *defines = problem_defines(arena, problem, configuration);
        FOR_EACH (earlier, seen)
            assert_string_not_equal(*earlier, defines);
        PUSH(arena, seen, defines);
        Score *score = NEW(arena, Score);
        score_add(score, OUTCOME_TIMED, 1 + configuration[0] + 0.1 * configuration[1]);
        space_add(&search->space, proposal.answers, &choices, score);
    }
    return seen.count;
}

static const char *random_conditions(Arena *arena, Dice *dice)
{
    static const char *const forms[] = {"X * X <= 6",      "X % X == 0",      "X + X > X",
                                        "X < X or X == 2", "X / X in [1, 2]", "not 2 < X - X + X <= 4",
                                        "X != X",          "X * X // X >= 3"};
    Text text = {.arena = arena};
    for (int count = 1 + dice_below(dice, 5); count > 0; count--) {
        for (const char *form = forms[dice_below(dice, COUNT_OF(forms))]; *form; form++)
            text_add(&text, "%c", *form == 'X' ? 'a' + dice_below(dice, 5) : *form);
        text_add(&text, "%s", count > 1 ? ";" : "");
    }
    return text_string(&text);
}

static void counts_and_searches_agree_with_a_listing(void **state)
{
    (void)state;
    Dice dice = dice_from(3);
    for (int round = 0; round < 200; round++) {
        Arena *arena = arena_new();
        const TuningProblem *problem = space_of(arena, 5, "[1, 4, 2]", random_conditions(arena, &dice));
        AnswerList pins = {0};
        if (round % 2)
            PUSH(arena, pins, (Answer){"d", 4});
        int valid = 0;
        for (int row = 0; row < 243; row++) {
            int configuration[] = {row % 3, row / 3 % 3, row / 9 % 3, row / 27 % 3, row / 81};
            const char *error = NULL;
            valid += (!pins.count || configuration[3] == 1) &&
                     !problem_broken_condition(arena, problem, configuration, &error);
        }
        ProblemCount count = count_of(arena, problem, pins);
        assert_true(count.is_exact && count.valid == valid && count.all == (pins.count ? 81 : 243));
        if (round < 30)
            assert_int_equal(search_through(arena, problem, round % 3 ? "exhaustive" : "model", pins, 999), valid);
        arena_free(arena);
    }
}

static void huge_spaces_are_factored(void **state)
{
    assert_exactly(*state, space_of(*state, 12, "range(10)", ""), "1000000000000");
    assert_exactly(*state, space_of(*state, 19, "range(9)", ""), "1350851717672992089");
    assert_exactly(*state, space_of(*state, 12, "range(10)", "a!=b;b!=c;c!=d;d!=e;e!=f;f!=g;g!=h;h!=i;i!=j;j!=k;k!=l"),
                   "313810596090");
    const TuningProblem *tight = space_of(*state, 12, "range(10)", "a+b+c+d+e+f+g+h+i+j+k+l == 105");
    assert_exactly(*state, tight, "364");
    assert_int_equal(search_through(*state, tight, "model", NO_ANSWERS, 10), 10);

    ProblemCount beyond = count_of(*state, space_of(*state, 20, "range(100)", ""), NO_ANSWERS);
    assert_string_equal(beyond.digits, "1.000000e+40");
    assert_false(beyond.is_exact);
}

static void a_tangled_space_is_sampled(void **state)
{
    const TuningProblem *problem = space_of(*state, 12, "range(10)", "(a+b+c+d+e+f+g+h+i+j+k+l) % 4 == 0");
    ProblemCount count = count_of(*state, problem, NO_ANSWERS);
    assert_false(count.is_exact);
    assert_true(fabs(count.valid / 2.5e11 - 1) < 0.02);
    assert_int_equal(search_through(*state, problem, "model", NO_ANSWERS, 10), 10);
}

static void conditions_too_slow_to_sample_are_an_error(void **state)
{
    const TuningProblem *problem = space_of(*state, 2, "range(100)", "sum(range(4000000)) > a + b");
    const char *error = NULL;
    assert_false(problem_count(*state, problem, NO_ANSWERS, 0, &(ProblemCount){0}, &error));
    assert_contains(error, "take too long to evaluate");
}

static void an_error_counts_only_where_no_condition_is_false(void **state)
{
    assert_exactly(*state, space_of(*state, 2, "range(3)", "a % b == 0;b != 0"), "5");
    const TuningProblem *problem = space_of(*state, 2, "range(3)", "a > 1;a % b == 0");
    const char *error = NULL, *expected = "p.json: ConfigurationSpace.Conditions[1].Expression: `a % b == 0`: "
                                          "division by zero, where a=2, b=0";
    assert_false(problem_count(*state, problem, NO_ANSWERS, 0, &(ProblemCount){0}, &error));
    assert_string_equal(error, expected);
    error = NULL;
    assert_null(problem_choose(*state, problem, NO_ANSWERS, NO_ANSWERS, &(ChoiceList){0}, &error));
    assert_string_equal(error, expected);
}

static void only_values_that_can_be_completed_are_offered(void **state)
{
    const TuningProblem *problem = space_of(*state, 3, "[1, 2, 3, 4]", "a > b > c");
    AnswerList answers = {0}, pins = {0};
    PUSH(*state, answers, (Answer){"b", 4});
    ChoiceList choices = {0};
    const char *error = NULL;
    ProblemConfiguration configuration = problem_choose(*state, problem, pins, answers, &choices, &error);
    assert_string_equal(problem_defines(*state, problem, configuration), "#define a 3\n#define b 2\n#define c 1\n");
    assert_int_equal(choices.items[0].values.count, 2);

    PUSH(*state, pins, (Answer){"c", 2});
    configuration = problem_choose(*state, problem, pins, answers, &choices, &error);
    assert_string_equal(problem_substitute(*state, problem, configuration, "-Da=a ab c"), "-Da=4 ab 2");
    pins.items[0].value = 3;
    assert_null(problem_choose(*state, problem, pins, answers, &choices, &error));
    assert_string_equal(error, "p.json: there is no configuration that meets the conditions and --choose");
}

/* The best times lie on the edge of what is valid, so the model would like to step over it. */
static void the_model_proposes_only_what_is_valid(void **state)
{
    enum { RANDOM_STARTS = 5 };
    const TuningProblem *problem = space_of(*state, 4, "range(1, 9)", "a * b * c * d <= 200");
    Search *search = search_new(*state, strategy_find("model"), 1, NO_ANSWERS, (StartList){0});
    search->noiseless = true;
    search->space.restriction = problem_restriction(problem);
    assert_false(space_has_defaults(&search->space));
    for (int trial = 0; trial < 40; trial++) {
        Proposal proposal;
        ChoiceList choices = {0};
        const char *error = NULL;
        assert_true(search_next(search, &proposal));
        assert_non_null(problem_choose(*state, problem, NO_ANSWERS, proposal.answers, &choices, &error));
        double seconds = 1;
        FOR_EACH (choice, choices) {
            const Answer *proposed = answers_find(proposal.answers, choice->name);
            assert_true(trial < RANDOM_STARTS || (proposed && proposed->value == choice->answer));
            seconds /= choice->answer;
        }
        Score *score = NEW(*state, Score);
        score_add(score, OUTCOME_TIMED, seconds);
        space_add(&search->space, proposal.answers, &choices, score);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(counts_and_searches_agree_with_a_listing),
        ARENA_TEST(huge_spaces_are_factored),
        ARENA_TEST(a_tangled_space_is_sampled),
        ARENA_TEST(conditions_too_slow_to_sample_are_an_error),
        ARENA_TEST(an_error_counts_only_where_no_condition_is_false),
        ARENA_TEST(only_values_that_can_be_completed_are_offered),
        ARENA_TEST(the_model_proposes_only_what_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
