/* Who finishes first in the race of the finalists. */
#include "autotune/measure/bench_state.h"
#include "autotune/tune/run.h"
#include "tests/support/workspace.h"

static bool defaults_come_first(double defaults, double rival, double original)
{
    return placing_seconds(defaults, true, original) < placing_seconds(rival, false, original);
}

static void a_rival_must_be_clearly_faster_than_the_defaults(void **state)
{
    (void)state;
    assert_true(defaults_come_first(1, 1.2, 10));
    assert_true(defaults_come_first(1, 0.95, 10));
    assert_false(defaults_come_first(1, 0.9, 10));
}

static void defaults_that_tie_with_the_original_hide_no_rival(void **state)
{
    (void)state;
    assert_false(defaults_come_first(0.99, 0.95, 1));
    assert_true(defaults_come_first(0.99, 1.01, 1));
}

static void says_so_when_every_variant_ran_out_of_time(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Run run = {.arena = arena, .request = &(TuneRequest){0}, .bench = NEW(arena, Bench)};
    Contest contest = {.device = &(Device){.kind = DEVICE_CPU}, .search = NEW(arena, Search)};
    DeviceResult result;
    const char *error = NULL;
    assert_true(contest_decide(&run, &contest, 0, &result, &error));
    assert_contains(result.reason, "no loop");

    PUSH(arena, contest.contenders, NEW(arena, Contender));
    assert_true(contest_decide(&run, &contest, 0, &result, &error));
    assert_contains(result.reason, "larger --budget");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rival_must_be_clearly_faster_than_the_defaults),
                                       cmocka_unit_test(defaults_that_tie_with_the_original_hide_no_rival),
                                       WORKSPACE_TEST(says_so_when_every_variant_ran_out_of_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
