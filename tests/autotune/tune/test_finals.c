/* Who finishes first in the race of the finalists. */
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rival_must_be_clearly_faster_than_the_defaults),
                                       cmocka_unit_test(defaults_that_tie_with_the_original_hide_no_rival)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
