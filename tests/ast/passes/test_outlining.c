/* What an outlined region tests at the call, and what cannot be outlined. */
#include "ast/passes/outlining.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static const char *only_guard(Pass *pass, const Region *original, const Region *scheduled)
{
    const Outline *outline = outline_region(pass, original, scheduled, "f", false);
    assert_int_equal(outline->guards.count, 1);
    return expr_text(pass->arena, outline->guards.items[0]);
}

static void a_written_array_must_not_overlap_another(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[i + 1] = y[i];");
    assert_text(only_guard(pass, region, region), "x_to <= y_from || y_to <= x_from");
}

static void the_same_array_is_allowed_where_the_schedule_allows_it(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[i] = y[i + 1];");
    assert_contains(only_guard(pass, region, region), "|| (long)y == (long)x");
    const Region *threaded = spread_loop(pass, region, loop_named(pass, region, "i"), SPREAD_THREADS, 1, 0);
    assert_text(only_guard(pass, region, threaded), "x_to <= y_from || y_to <= x_from");
}

static void arrays_that_are_only_read_need_no_guard(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "s += x[i] * y[i];");
    const Outline *outline = outline_region(pass, region, region, "f", true);
    assert_int_equal(outline->guards.count, 0);
    assert_int_equal(outline->results.count, 1);
}

static void a_device_needs_to_know_how_much_to_copy(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "if (x[i] > 0) x[i] = y[i];");
    assert_non_null(outline_region(pass, region, region, "f", false));
    assert_refused(pass, outline_region(pass, region, region, "f", true), "cannot copy `y` to a device");
}

static void an_unbounded_subscript_cannot_be_guarded(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[(long)x[i]] = y[i];");
    assert_refused(pass, outline_region(pass, region, region, "f", false),
                   "nothing bounds the subscript of `x[(long)x[i]]`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_written_array_must_not_overlap_another),
        PASS_TEST(the_same_array_is_allowed_where_the_schedule_allows_it),
        PASS_TEST(arrays_that_are_only_read_need_no_guard),
        PASS_TEST(a_device_needs_to_know_how_much_to_copy),
        PASS_TEST(an_unbounded_subscript_cannot_be_guarded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
