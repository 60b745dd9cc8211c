/* What the search's results say of a loop that could run in parallel and does not. */
#include "autotune/tune/run.h"
#include "tests/support/workspace.h"

static Variant variant_with(Arena *arena, Fate fate)
{
    Variant variant = {0};
    PUSH(arena, variant.loops, (LoopAccount){.label = "i", .fate = fate});
    PUSH(arena, variant.loops.items[0].done, "run loop i on threads");
    return variant;
}

static void add_rival(Arena *arena, Contest *contest, Outcome outcome, double seconds)
{
    Contender *contender = NEW(arena, Contender);
    *contender = (Contender){.variant = variant_with(arena, FATE_PARALLEL), .failure = "it rounded badly"};
    score_add(&contender->score, outcome, seconds);
    PUSH(arena, contest->contenders, contender);
}

static void the_verdict_rests_on_the_variants_that_ran_it_in_parallel(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Run run = {.arena = arena, .request = &(TuneRequest){0}};
    Contest contest = {0};
    DeviceResult result = {
        .device = &(Device){.kind = DEVICE_OPENCL}, .variant = variant_with(arena, FATE_UNTRIED), .trial.seconds = 2};
    assert_int_equal(judge_loops(&run, &contest, &result).items[0].fate, FATE_UNTRIED);

    add_rival(arena, &contest, OUTCOME_FAILED, 0);
    LoopAccount loop = judge_loops(&run, &contest, &result).items[0];
    assert_int_equal(loop.fate, FATE_REJECTED);
    assert_contains(loop.obstacle.message, "it rounded badly");

    add_rival(arena, &contest, OUTCOME_ROUGH, 9);
    add_rival(arena, &contest, OUTCOME_TIMED, 3);
    loop = judge_loops(&run, &contest, &result).items[0];
    assert_int_equal(loop.fate, FATE_SLOWER);
    assert_string_equal(loop.obstacle.message,
                        "2 variants ran it in parallel, and the fastest took 1.50 times as long as the winner");

    /* Nothing was done to the original, whatever was to the variant that came nearest. */
    result.variant = variant_with(arena, FATE_PARALLEL);
    result.original_won = true;
    loop = judge_loops(&run, &contest, &result).items[0];
    assert_int_equal(loop.fate, FATE_SLOWER);
    assert_int_equal(loop.done.count, 0);
    assert_contains(loop.hint, "--data device");

    /* A recurrence that the variant wrote out is a loop again in the original. */
    result.variant = variant_with(arena, FATE_MERGED);
    result.variant.loops.items[0].obstacle.message = "`s` is set here and used in another iteration";
    assert_int_equal(judge_loops(&run, &contest, &result).items[0].fate, FATE_ILLEGAL);
    result.original_won = false;
    loop = judge_loops(&run, &contest, &result).items[0];
    assert_int_equal(loop.fate, FATE_MERGED);
    assert_null(loop.obstacle.message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(the_verdict_rests_on_the_variants_that_ran_it_in_parallel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
