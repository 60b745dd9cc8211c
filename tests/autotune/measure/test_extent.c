/* The expressions of --extent, against what C makes of the same text. */
#include "autotune/measure/extent.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static const char *look_up(const char *name, const long *subscript, long *value, void *data)
{
    (void)data;
    *value = subscript ? 100 + *subscript : 10;
    return strcmp(name, subscript ? "start" : "n") == 0 ? NULL : "unknown name";
}

static long value_of(const Rig *rig, const char *text)
{
    long value = 0;
    const char *problem = extent_evaluate(rig->arena, text, look_up, NULL, &value);
    assert_string_equal(problem ? problem : "", "");
    return value;
}

static const char *problem_with(const Rig *rig, const char *text)
{
    long value = 0;
    return extent_evaluate(rig->arena, text, look_up, NULL, &value);
}

static void follows_the_rules_of_c(void **state)
{
    assert_int_equal(value_of(*state, "2*n+1"), 21);
    assert_int_equal(value_of(*state, " ( n + 3 ) / 4 * 4 "), 12);
    assert_int_equal(value_of(*state, "n - 3 - 2"), 5);
    assert_int_equal(value_of(*state, "1 << n % 4 + 1"), 8);
    assert_int_equal(value_of(*state, "(n + 7) & ~7 | 0x100u"), 272);
    assert_int_equal(value_of(*state, "-n / 3 + !n + (n <= 10) + (n >> 1 != 5)"), -2);
    assert_int_equal(value_of(*state, "start[n - 1] - start[0]"), 9);
    assert_int_equal(value_of(*state, "n < 5 ? 1 : n < 20 ? 2 : 3"), 2);
}

static void leaves_an_arm_that_is_not_taken_unevaluated(void **state)
{
    assert_int_equal(value_of(*state, "n ? n : 1 / 0"), 10);
    assert_int_equal(value_of(*state, "n || 1 / 0"), 1);
    assert_mentions(problem_with(*state, "n && 1 / 0"), "divides by zero");
}

static void says_what_is_wrong(void **state)
{
    Rig *rig = *state;
    assert_mentions(problem_with(rig, "2*"), "expected a number or a parameter at the end");
    assert_mentions(problem_with(rig, "(n"), "expected `)`");
    assert_mentions(problem_with(rig, "1.5*n"), "expected an operator before `.5*n`");
    assert_mentions(problem_with(rig, "m"), "unknown name");
    assert_mentions(problem_with(rig, "n << 62"), "overflows");
    assert_mentions(problem_with(rig, "99999999999999999999"), "too large");

    enum { DEPTH = 100000 };
    assert_mentions(problem_with(rig, memset(arena_allocate(rig->arena, DEPTH + 1), '(', DEPTH)), "nested too deeply");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(follows_the_rules_of_c),
        RIG_TEST(leaves_an_arm_that_is_not_taken_unevaluated),
        RIG_TEST(says_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
