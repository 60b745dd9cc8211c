/* Taking one sum of a nest first, and making tables of calls. */
#include "ast/passes/factorization.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

#define CHAIN "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) for (long k = 0; k < p; k++) "

static const Region *nest_of(Pass *pass, const char *type, const char *code)
{
    return region_of(pass, arena_format(pass->arena,
                                        "#include <math.h>\ntypedef %s T;\nvoid f(long n, long m, long p, T *y, T *z, "
                                        "T **a, T **b, const T *x, const int *at) { %s }",
                                        type, code));
}

static const Region *sum_over(Pass *pass, const Region *region, const char *label, int dimensions)
{
    double elements = 0;
    assert_non_null(region);
    return sum_first(pass, region, loop_named(pass, region, label), dimensions, false, &elements);
}

static const Region *over_k(Pass *pass, const char *code)
{
    return sum_over(pass, nest_of(pass, "double", code), "k", 1);
}

static void assert_has(Pass *pass, const Region *region, const char *part)
{
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body), part);
}

static const char *assumptions_of(Pass *pass, const Region *region)
{
    const char *text = "";
    FOR_EACH (assumption, region->assumptions)
        text = arena_format(pass->arena, "%s%s; ", text, expr_text(pass->arena, *assumption));
    return text;
}

static void a_sum_leaves_the_loop_that_repeats_it(void **state)
{
    Pass *pass = *state;
    const Region *region = over_k(pass, "for (long i = 0; i < n; i++) { y[i] = 0;for (long j = 0; j < m; j++) for "
                                        "(long k = 0; k < p; k++) y[i] += a[i][j] * b[j][k] * x[k]; }");
    assert_region(pass, region,
                  "for (long j = 0; j < m; j++) { double sum = 0.0;for (long k = 0; k < p; k++) { sum = sum + b[j][k] "
                  "* x[k]; } over_k[j] = sum; }for (long i = 0; i < n; i++) { y[i] = 0.0;for (long j = 0; j < m; j++) "
                  "{ y[i] = y[i] + a[i][j] * over_k[j]; } }");
    assert_int_equal(array_named(region, "over_k")->storage, STORAGE_SCRATCH);
    assert_text_has(assumptions_of(pass, region), "0 < n;");
    assert_text_has(assumptions_of(pass, region), "0 < p;");
}

static void the_loops_may_come_in_any_order(void **state)
{
    Pass *pass = *state;
    assert_has(pass,
               over_k(pass, "for (long k = 0; k < p; k++) for (long j = 0; j < m; j++) { double w = b[j][k] * "
                            "a[0][j];for (long i = 0; i < n; i++) y[i] -= w / x[k] * a[i][j]; }"),
               "{ sum = sum + b[j][k] / x[k]; } over_k[j] = sum; }for (long j = 0; j < m; j++) {for (long i = 0; i < "
               "n; i++) { y[i] = y[i] - a[0][j] * a[i][j] * over_k[j]; } }");
}

static void a_batch_has_its_own_array_with_room_to_spare(void **state)
{
    Pass *pass = *state;
    pass->analyzer->arguments = (const long[]){100, 8, 8, 0, 0, 0, 0, 0, 0};
    const Region *batch = nest_of(pass, "double",
                                  "for (long e = 0; e < n; e++) for (long i = 0; i < m; i++) for (long j = 0; j < m; "
                                  "j++) for (long k = 0; k < p; k++) y[9 * e + i] += a[i][j] * b[j][k] * b[e][k];");
    const Region *region = sum_over(pass, batch, "k", 1);
    assert_has(pass, region, "for (long e = 0; e < n; e++) { double over_k[40];for (long j = 0; j < m; j++) ");
    assert_text_has(assumptions_of(pass, region), "m <= 40;");
    assert_has(pass, sum_over(pass, batch, "k", 2), "over_k[e][j] = sum;");

    pass->analyzer->arguments = (const long[]){100, 100000, 8, 0, 0, 0, 0, 0, 0};
    assert_int_equal(array_named(sum_over(pass, batch, "k", 1), "over_k")->storage, STORAGE_SCRATCH);
}

static void loops_that_change_only_the_summed_factors_go_along(void **state)
{
    Pass *pass = *state;
    assert_has(
        pass, over_k(pass, CHAIN "for (long l = 0; l < p; l++) y[i] += a[i][j] * b[j + l][k];"),
        "for (long k = 0; k < p; k++) {for (long l = 0; l < p; l++) { sum = sum + b[j + l][k]; } } over_k[j] = sum;");
}

static void products_share_a_partial_sum(void **state)
{
    Pass *pass = *state;
    assert_has(pass, over_k(pass, CHAIN "{ y[i] += a[i][j] * b[j][k] + x[i] * b[j][k]; z[i] += a[j][i] * b[j][k]; }"),
               "z[i] = z[i] + a[j][i] * over_k[j];");
}

static void a_sum_that_was_factored_by_hand_moves_too(void **state)
{
    Pass *pass = *state;
    assert_has(pass,
               over_k(pass, "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) { double t = 0;for (long k = 0; "
                            "k < p; k++) t += b[j][k] * x[k]; y[i] += a[i][j] * t; }"),
               "for (long j = 0; j < m; j++) { double t = over_k[j]; y[i] = y[i] + a[i][j] * t; }");
}

static void a_triangle_needs_the_sums_of_its_longest_row(void **state)
{
    Pass *pass = *state;
    assert_has(pass,
               over_k(pass, "for (long i = 0; i < n; i++) for (long j = 0; j < i; j++) for (long k = 0; k < p; k++) "
                            "y[i] += a[i][j] * b[j][k];"),
               "for (long j = 0; j < n - 1; j++) { double sum");
}

static void a_filter_keeps_one_sum_for_each_column(void **state)
{
    Pass *pass = *state;
    const Region *region = over_k(pass, CHAIN "y[i] += x[j] * x[k] * b[k][i + j];");
    assert_has(pass, region, "{ sum = sum + x[k] * b[k][i]; } over_k[i] = sum;");
    assert_has(pass, region, "y[i] = y[i] + x[j] * over_k[i + j];");
    assert_text_has(assumptions_of(pass, over_k(pass, CHAIN "y[i] += x[j] * b[k][2 * i + j];")), "1 < m;");
}

static void nothing_is_multiplied_by_an_empty_sum(void **state)
{
    Pass *pass = *state;
    assert_has(pass,
               over_k(pass, "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) for (long k = 0; k < j; k++) "
                            "y[i] += a[i][j] * b[j][k];"),
               "if (0 < j) { y[i] = y[i] + a[i][j] * over_k[j]; }");
}

static void integers_are_summed_without_a_sign_in_any_math_mode(void **state)
{
    Pass *pass = *state;
    pass->exact = true;
    assert_has(pass, sum_over(pass, nest_of(pass, "int", CHAIN "y[i] += a[i][j] * b[j][k];"), "k", 1),
               "y[i] = (int)((unsigned int)y[i] + (unsigned int)a[i][j] * over_k[j]);");
    assert_refused(pass, over_k(pass, CHAIN "y[i] += a[i][j] * b[j][k];"), "must keep their bits");
}

static void a_product_that_wraps_or_rounds_on_the_way_is_one_factor(void **state)
{
    Pass *pass = *state;
    const char *codes[][2] = {{"long", CHAIN "y[i] += (unsigned)a[i][j] * (unsigned)b[j][k];"},
                              {"int", CHAIN "y[i] += (short)(a[i][j] * b[j][k]);"},
                              {"int", CHAIN "y[i] += b[j][k] / a[i][j];"},
                              {"double", CHAIN "y[i] += (float)(a[i][j] * b[j][k]);"}};
    for (int k = 0; k < COUNT_OF(codes); k++)
        assert_refused(pass, sum_over(pass, nest_of(pass, codes[k][0], codes[k][1]), "k", 1), "no other loop");
}

static void each_obstacle_is_named(void **state)
{
    Pass *pass = *state;
    const char *cases[][2] = {
        {"for (long k = 0; k < p; k++) { z[k] = 0;for (long i = 0; i < n; i++) y[i] += x[k]; }",
         "this stands between its loops"},
        {CHAIN "if (x[k] > 0) y[i] += a[i][j] * x[k];", "this does not add to a sum"},
        {CHAIN "y[i] = a[i][j] * x[k] - y[i];", "this does not add to a sum"},
        {CHAIN "y[k] += a[i][j] * x[k];", "its iterations add to different elements"},
        {CHAIN "y[i] += a[i][j] * y[k];", "this sum is read on the way"},
        {CHAIN "y[i] += a[i][j] * x[k] + 1;", "a term here does not change with it"},
        {CHAIN "y[i] += x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k] + x[k];",
         "it has too many terms"},
        {"for (long k = 0; k < p; k++) for (long i = 0; i < k; i++) y[i] += x[k];",
         "the bounds of a loop inside it vary with it"},
        {"for (long k = 0; k < p; k++) for (long i = 0; i < at[0] + at[y[0] > 0]; i++) z[i] += x[k];",
         "are not known beforehand"},
        {CHAIN "y[i] += 2 * a[i][k] * b[k][j];", "no other loop"},
        {"for (long i = 0; i < n; i++) {for (long j = 0; j < m; j++) for (long k = 0; k < p; k++) y[i] += a[i][j] * "
         "b[j][k] * z[k]; z[i] = y[i]; }",
         "no other loop"},
        {"for (long i = 0; i < n; i++) if (at[i])for (long j = 0; j < m; j++) for (long k = 0; k < p; k++) y[i] += "
         "a[i][j] * b[j][k];",
         "no other loop"},
    };
    for (int k = 0; k < COUNT_OF(cases); k++)
        assert_refused(pass, over_k(pass, cases[k][0]), cases[k][1]);
}

static const Region *tables_in(Pass *pass, const char *code)
{
    double elements = 0;
    const Region *region = nest_of(pass, "double", code);
    return tabulate_calls(pass, region, loop_named(pass, region, "k"), false, &elements);
}

static void a_repeated_call_is_looked_up(void **state)
{
    Pass *pass = *state;
    assert_region(pass,
                  tables_in(pass, "for (long i = 0; i < n; i++) for (long k = 0; k < p; k++) { double t = 2 * x[k]; "
                                  "y[i] += cos(t) * a[i][k]; }"),
                  "for (long k = 0; k < p; k++) { table[k] = cos(2.0 * x[k]); }for (long i = 0; i < n; i++) {for (long "
                  "k = 0; k < p; k++) { y[i] = y[i] + table[k] * a[i][k]; } }");
}

static void a_call_that_may_differ_or_not_be_made_stays(void **state)
{
    Pass *pass = *state;
    const char *codes[] = {
        "for (long i = 0; i < n; i++) for (long k = 0; k < p; k++) y[i] += cos(a[i][k]);",
        "for (long i = 0; i < n; i++) for (long k = 0; k < p; k++) y[i] += cos(y[k]);",
        "for (long i = 0; i < n; i++) for (long k = 0; k < p; k++) y[i] += k < at[i] ? cos(x[k]) : 0;"};
    for (int k = 0; k < COUNT_OF(codes); k++)
        assert_refused(pass, tables_in(pass, codes[k]), "no call in it is known to be repeated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_sum_leaves_the_loop_that_repeats_it),
        PASS_TEST(the_loops_may_come_in_any_order),
        PASS_TEST(a_batch_has_its_own_array_with_room_to_spare),
        PASS_TEST(loops_that_change_only_the_summed_factors_go_along),
        PASS_TEST(products_share_a_partial_sum),
        PASS_TEST(a_sum_that_was_factored_by_hand_moves_too),
        PASS_TEST(a_triangle_needs_the_sums_of_its_longest_row),
        PASS_TEST(a_filter_keeps_one_sum_for_each_column),
        PASS_TEST(nothing_is_multiplied_by_an_empty_sum),
        PASS_TEST(integers_are_summed_without_a_sign_in_any_math_mode),
        PASS_TEST(a_product_that_wraps_or_rounds_on_the_way_is_one_factor),
        PASS_TEST(each_obstacle_is_named),
        PASS_TEST(a_repeated_call_is_looked_up),
        PASS_TEST(a_call_that_may_differ_or_not_be_made_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
