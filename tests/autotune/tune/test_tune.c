/* The tuning loop, with variants that are faulty on purpose. */
#include "autotune/measure/worker.h"
#include "tests/support/stand_in.h"
#include "tests/support/workspace.h"

typedef enum { SOUND, SAME_AS_SOUND, SLOW, WRONG, WRONG_AT_OTHER_SIZES, UNBUILDABLE, CRASHES, KILLS_SPECIALIZER } Kind;

static const char *const statements[] = {
    [SOUND] = STATEMENT,
    [SAME_AS_SOUND] = STATEMENT,
    [SLOW] = (SLOW_STATEMENT),
    [WRONG] = "y[i] = 3 * x[i];",
    [WRONG_AT_OTHER_SIZES] = "y[i] = 2 * x[i] + (n != 1024);",
    [UNBUILDABLE] = "y[i] = undeclared;",
    [CRASHES] = "__builtin_trap();",
    [KILLS_SPECIALIZER] = NULL,
};

static Fixture *prepare(Arena *arena, const Kind *kinds, int count)
{
    Fixture *fixture = fixture_new(arena, TWICE(""));
    for (int index = 0; index < count; index++)
        fixture_offer(fixture, (int)kinds[index], statements[kinds[index]]);
    return fixture;
}

#define PREPARE(arena, ...) prepare(arena, (Kind[]){__VA_ARGS__}, COUNT_OF(((Kind[]){__VA_ARGS__})))

static void every_kind_of_failure_is_recorded_and_the_run_goes_on(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG, KILLS_SPECIALIZER, UNBUILDABLE, CRASHES, SOUND, SAME_AS_SOUND);
    fixture->request.strategy = "exhaustive";
    TuneResult result = tune(workspace->arena, &fixture->request);
    assert_int_equal(result.status, TUNE_DONE);
    assert_int_equal(winning_kind(result), SOUND);
    assert_int_equal(result.trials, 5);

    const char *journal = read_file(workspace, "journal"), *warnings = text_string(&fixture->warnings);
    assert_contains(journal, "{\"kind\":3},\"status\":\"wrong\"");
    assert_contains(journal, "{\"kind\":5},\"status\":\"build_failed\"");
    assert_contains(journal, "{\"kind\":6},\"status\":\"crashed\"");
    assert_contains(journal, "{\"kind\":7},\"status\":\"crashed\"");
    assert_lacks(journal, "{\"kind\":1}"); /* its text had been timed */
    assert_int_equal(count_occurrences(warnings, "This is a bug in whet"), 4);
    assert_contains(warnings, "a specializer crashed: Aborted");
}

static void a_winner_that_fails_the_thorough_check_passes_the_win_on(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG_AT_OTHER_SIZES, SLOW);
    assert_int_equal(winning_kind(tune(workspace->arena, &fixture->request)), SLOW);
    assert_contains(text_string(&fixture->warnings), "gave a wrong answer");
}

static void the_original_stays_unless_it_is_beaten(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, SLOW, WRONG);
    fixture->request.forced = false;
    TuneResult result = tune(workspace->arena, &fixture->request);
    assert_int_equal(result.status, TUNE_DONE);
    assert_true(result.devices.items[0].original_won);
}

static void a_forced_device_with_only_faulty_variants_is_a_failure(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG);
    TuneResult result = tune(workspace->arena, &fixture->request);
    assert_int_equal(result.status, TUNE_FAILED);
    assert_contains(result.error, "no variant passed");
    assert_int_equal(fixture->kept, 0);
}

static void an_interrupted_run_keeps_its_best_and_resumes_without_repeating(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG, KILLS_SPECIALIZER, SLOW, SOUND);
    fixture->request.strategy = "exhaustive";
    fixture->interrupt_after = 3;
    TuneResult result = tune(workspace->arena, &fixture->request);
    assert_int_equal(result.status, TUNE_INTERRUPTED);
    assert_int_equal(winning_kind(result), SLOW);
    assert_int_equal(fixture->kept, 1);

    fixture->interrupt_after = 0;
    result = tune(workspace->arena, &fixture->request);
    assert_int_equal(result.status, TUNE_DONE);
    assert_int_equal(result.trials, 4);
    assert_int_equal(winning_kind(result), SOUND);
    assert_int_equal(count_occurrences(read_file(workspace, "journal"), "{\"kind\":3}"), 1);
    assert_int_equal(count_occurrences(read_file(workspace, "journal"), "{\"kind\":7}"), 1);
}

static void a_run_under_other_conditions_resumes_nothing(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG, SOUND);
    fixture->interrupt_after = 1;
    const char *error = NULL;
    for (int run = 1; run <= 4; run++) {
        fixture->interrupt = 0;
        fixture->request.deterministic = run == 2;
        fixture->request.devices.items[0].cores = run == 3 ? 2 : 1;
        assert_true(toolchain_find(workspace->arena, run == 4 ? "gcc -fno-plt" : "gcc", (StringList){0},
                                   (StringList){0}, &fixture->toolchain, &error));
        assert_int_equal(tune(workspace->arena, &fixture->request).status, TUNE_INTERRUPTED);
        assert_int_equal(count_occurrences(read_file(workspace, "journal"), "{\"kind\":3}"), run);
    }
}

static void an_interrupt_before_any_variant_works_keeps_nothing(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG, SOUND);
    fixture->interrupt_after = 1;
    assert_int_equal(tune(workspace->arena, &fixture->request).status, TUNE_INTERRUPTED);
    assert_int_equal(fixture->kept, 0);
}

static void a_second_interrupt_keeps_nothing_unchecked_and_the_run_can_be_resumed(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, SOUND, SLOW);
    fixture->interrupt_after = 1;
    fixture->interrupt_at = "checking the winner";
    assert_int_equal(tune(workspace->arena, &fixture->request).status, TUNE_INTERRUPTED);
    assert_int_equal(fixture->kept, 0);
    assert_string_equal(text_string(&fixture->warnings), "");
    assert_lacks(read_file(workspace, "journal"), "\"event\":\"finish\"");

    fixture->interrupt = fixture->interrupt_after = 0;
    fixture->interrupt_at = NULL;
    assert_int_equal(winning_kind(tune(workspace->arena, &fixture->request)), SOUND);
}

static void a_pin_may_name_a_choice_that_the_defaults_do_not_ask(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = PREPARE(workspace->arena, WRONG, SLOW, SOUND);
    PUSH(workspace->arena, fixture->request.pins, (Answer){"nested", 16});
    TuneResult result = tune(workspace->arena, &fixture->request);
    assert_int_equal(result.status, TUNE_BAD_INPUT);
    assert_contains(result.error, "not offered; these are:\n    on cpu: nested = 8");

    fixture->request.pins.items[0].value = 8;
    fixture->request.evaluations = 2;
    assert_int_equal(winning_kind(tune(workspace->arena, &fixture->request)), SOUND);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(every_kind_of_failure_is_recorded_and_the_run_goes_on),
        WORKSPACE_TEST(a_winner_that_fails_the_thorough_check_passes_the_win_on),
        WORKSPACE_TEST(the_original_stays_unless_it_is_beaten),
        WORKSPACE_TEST(a_forced_device_with_only_faulty_variants_is_a_failure),
        WORKSPACE_TEST(an_interrupted_run_keeps_its_best_and_resumes_without_repeating),
        WORKSPACE_TEST(a_run_under_other_conditions_resumes_nothing),
        WORKSPACE_TEST(an_interrupt_before_any_variant_works_keeps_nothing),
        WORKSPACE_TEST(a_second_interrupt_keeps_nothing_unchecked_and_the_run_can_be_resumed),
        WORKSPACE_TEST(a_pin_may_name_a_choice_that_the_defaults_do_not_ask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
