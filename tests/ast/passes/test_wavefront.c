/* Skewing the rows of a nest. tests/specializers/test_stencils.c runs the result. */
#include "ast/passes/transform.h"
#include "ast/passes/wavefront.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

#define COLUMNS "for (long j = 2; j < n - 2; j++) "

static const Region *rows_of(Pass *pass, const char *body)
{
    return region_of(pass, arena_format(pass->arena,
                                        "float f(long n, float s, float a[n][n], float *x) {"
                                        " for (long i = 2; i < n - 2; i++) { %s } return s; }",
                                        body));
}

static long lag_of(Pass *pass, const char *body)
{
    const Region *region = rows_of(pass, body);
    return row_lag(pass, region, loop_named(pass, region, "i"));
}

static const Region *skewed(Pass *pass, const char *body, int together)
{
    const Region *region = rows_of(pass, body);
    return skew_rows(pass, region, loop_named(pass, region, "i"), together, 32, 1);
}

static void a_row_lags_behind_all_that_it_needs(void **state)
{
    Pass *pass = *state;
    assert_int_equal(lag_of(pass, COLUMNS "a[i][j] = a[i - 1][j] + a[i][j - 1];"), 1);
    assert_int_equal(lag_of(pass, COLUMNS "a[i][j] = a[i - 1][j + 1] + a[i][j - 1];"), 2);
    assert_int_equal(lag_of(pass, COLUMNS "a[i][j] = a[i + 1][j - 2] + a[i][j - 1];"), 3);
    assert_int_equal(lag_of(pass, COLUMNS "x[j] = x[j - 1] + x[j + 1];"), 2);
    assert_int_equal(lag_of(pass, "a[i][1] = i;" COLUMNS "a[i][j] = a[i - 1][j - 1] + a[i][j - 1];"), 1);
}

static void the_rows_of_a_group_are_then_independent(void **state)
{
    Pass *pass = *state;
    const Region *region = skewed(pass, COLUMNS "a[i][j] = a[i - 1][j + 1] + a[i][j - 1];", 4);
    assert_null(verify_region(pass->arena, region));
    assert_text_has(stmt_text(pass->arena, region->body), "for (long i = i_groups; i < i_groups + 4; i++) { a[i][");
    assert_text_has(stmt_text(pass->arena, region->body), "long j_from = j_corner + 2 * i_top - 2 * i_groups;");
    assert_non_null(use_lanes(pass, region, loop_named(pass, region, "i"), 1, 4));
}

static void a_sum_gets_partial_results_if_math_is_relaxed(void **state)
{
    Pass *pass = *state;
    const char *body = COLUMNS "s += a[i][j] = a[i - 1][j] + a[i][j - 1];";
    const Region *region = skewed(pass, body, 4);
    const Stmt *strips = stmt_find_loop(region->body, loop_named(pass, region, "i.strip"));
    assert_int_equal(strips->loop.schedule.reductions.count, 1);
    pass->exact = true;
    assert_refused(pass, skewed(pass, body, 4), "`s` would accumulate in another order");
}

static void what_no_lag_puts_right_is_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {COLUMNS "a[i][j] = a[i - 1][n - 1 - j];", "at no fixed distance"},
        {COLUMNS "a[i][j] = s = s * a[i - 1][j] + 1;", "all points share `s`"},
        {"for (long j = 1; j < i; j++) a[i][j] = a[i - 1][j - 1];", "one loop with fixed bounds"},
        {COLUMNS "x[j] += 1;" COLUMNS "x[j] *= x[j - 1];", "one loop with fixed bounds"},
        {"a[i][1] = a[i - 1][n - 3];" COLUMNS "a[i][j] = a[i][j - 1];", "cannot split loop `i`"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, skewed(pass, CASES[k][0], 4), CASES[k][1]);
    assert_refused(pass, skewed(pass, COLUMNS "x[j] += x[j - 1];", 17), "1 to 16 rows together");
    const char *many = "";
    for (int k = 0; k < 40; k++)
        many = arena_format(pass->arena, "%s x[j] += x[j - 1];", many);
    assert_refused(pass, skewed(pass, arena_format(pass->arena, COLUMNS "{ %s }", many), 4), "too many subscripts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_row_lags_behind_all_that_it_needs),
        PASS_TEST(the_rows_of_a_group_are_then_independent),
        PASS_TEST(a_sum_gets_partial_results_if_math_is_relaxed),
        PASS_TEST(what_no_lag_puts_right_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
