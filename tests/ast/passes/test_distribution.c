/* Factoring, expanding, and splitting a loop in two. */
#include "ast/passes/transform.h"
#include "tests/support/rewriting.h"

static const Region *isolate_j(Pass *pass, const Region *region, const Symbol *loop)
{
    return isolate_loop(pass, region, loop, loop_named(pass, region, "j"));
}

static void a_common_factor_comes_out(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, factor_terms, "x[i] = s * y[i] - y[i] * t + 1;"),
                  "for (long i = 0; i < n; i++) { x[i] = y[i] * (s - t) + 1.0f; }");
    assert_region(pass, apply_to_loop(pass, factor_terms, "x[i] = 2 * s + 3 * s * s + 4 * s * s * s;"),
                  "for (long i = 0; i < n; i++) { x[i] = s * (2.0f + s * (3.0f + 4.0f * s)); }");
}

static void a_product_is_expanded_where_part_of_it_then_stays_the_same(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, expand_products, "x[i] = s * (y[i] + t);"),
                  "for (long i = 0; i < n; i++) { x[i] = s * y[i] + s * t; }");
    assert_refused(pass, apply_to_loop(pass, expand_products, "x[i] = s * (y[i] + x[i]);"), "there are none");
    assert_refused(pass, apply_to_loop(pass, expand_products, "x[i] = s * (y[i] - t);"), "there are none");
}

static void a_fixed_factor_leaves_a_sum_unless_the_loop_is_empty(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, factor_out_of_sum, "x[0] -= y[0] * y[i];"),
                  "float x_sum = -0.0f; for (long i = 0; i < n; i++) { x_sum = x_sum + y[i]; } if (0 < n) { x[0] = "
                  "x[0] - y[0] * x_sum; }");
}

static void a_sum_that_is_watched_is_not_factored(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, apply_to_loop(pass, factor_out_of_sum, "s += t * y[i]; x[i] = s;"), "none has a factor");
    assert_refused(pass, apply_to_loop(pass, factor_out_of_sum, "s += x[i] * y[i];"), "none has a factor");
}

static void exact_math_refuses_all_three(void **state)
{
    Pass *pass = *state;
    pass->exact = true;
    assert_refused(pass, apply_to_loop(pass, factor_terms, "x[i] = s * y[i] + s * t;"), "must keep their bits");
    assert_refused(pass, apply_to_loop(pass, expand_products, "x[i] = s * (y[i] + t);"), "must keep their bits");
    assert_refused(pass, apply_to_loop(pass, factor_out_of_sum, "s += t * y[i];"), "must keep their bits");
}

static void variables_that_cross_a_split_become_arrays(void **state)
{
    Pass *pass = *state;
    assert_region(
        pass,
        apply_to_loop(pass, isolate_j, "float sum = 0; for (long j = 0; j < n; j++) sum += y[j * n + i]; x[i] = sum;"),
        "for (long i = 0; i < n; i++) { sum[i] = 0.0f; }"
        "for (long i = 0; i < n; i++) { for (long j = 0; j < n; j++) { sum[i] = sum[i] + y[j][i]; } }"
        "for (long i = 0; i < n; i++) { x[i] = sum[i]; }");
}

static void a_loop_whose_end_feeds_its_start_is_not_split(void **state)
{
    Pass *pass = *state;
    assert_refused(
        pass,
        apply_to_loop(pass, isolate_j, "float sum = x[i]; for (long j = 0; j < n; j++) sum += y[j]; x[i + 1] = sum;"),
        "cannot split loop `i` in two: `x[i + 1]` is written here and read as `x[i]`");
    assert_refused(pass, apply_to_loop(pass, isolate_j, "for (long j = 0; j < n; j++) x[j] += s; s = y[i];"),
                   "`s` is set here");
    assert_refused(pass,
                   apply_to_loop(pass, isolate_j, "float w[99]; w[0] = s; for (long j = 0; j < n; j++) x[j] += w[0];"),
                   "both parts use the array `w`");
}

static void a_variable_is_not_expanded_to_an_unknown_length(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "for (long r = 0; r < k[i]; r++) { float sum = 0;"
                                             " for (long j = 0; j < n; j++) sum += y[j * n + r]; x[r] = sum; }");
    assert_refused(pass, isolate_loop(pass, region, loop_named(pass, region, "r"), loop_named(pass, region, "j")),
                   "its length is not known beforehand");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_common_factor_comes_out),
        PASS_TEST(a_product_is_expanded_where_part_of_it_then_stays_the_same),
        PASS_TEST(a_fixed_factor_leaves_a_sum_unless_the_loop_is_empty),
        PASS_TEST(a_sum_that_is_watched_is_not_factored),
        PASS_TEST(exact_math_refuses_all_three),
        PASS_TEST(variables_that_cross_a_split_become_arrays),
        PASS_TEST(a_loop_whose_end_feeds_its_start_is_not_split),
        PASS_TEST(a_variable_is_not_expanded_to_an_unknown_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
