/* Running other programs. */
#include "autotune/measure/process.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static void passes_words_untouched_and_collects_output(void **state)
{
    Rig *rig = *state;
    ProcessResult result = process_run(rig->arena, WORDS("printf", "%s|", "two words", "$HOME;*"), 60, NULL);
    assert_true(result.succeeded);
    assert_string_equal(result.output, "two words|$HOME;*|");
}

static void tells_failure_from_success(void **state)
{
    Rig *rig = *state;
    assert_false(process_run(rig->arena, WORDS("false"), 60, NULL).succeeded);
    ProcessResult missing = process_run(rig->arena, WORDS("whet-no-such-program"), 60, NULL);
    assert_false(missing.succeeded);
    assert_mentions(missing.output, "cannot run `whet-no-such-program`: No such file");
}

static void stops_a_program_at_its_limit_or_on_an_interrupt(void **state)
{
    Rig *rig = *state;
    assert_int_equal(process_run(rig->arena, WORDS("sleep", "1000"), 0.05, NULL).wait, WAIT_TIMED_OUT);
    assert_int_equal(process_run(rig->arena, WORDS("yes"), 0.05, NULL).wait, WAIT_TIMED_OUT);
    sig_atomic_t raised = 1;
    assert_int_equal(process_run(rig->arena, WORDS("sleep", "1000"), 1000, &raised).wait, WAIT_INTERRUPTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(passes_words_untouched_and_collects_output),
        RIG_TEST(tells_failure_from_success),
        RIG_TEST(stops_a_program_at_its_limit_or_on_an_interrupt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
