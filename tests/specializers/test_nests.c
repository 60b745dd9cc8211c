/* The defaults for nests of no special family, and the code that their lanes become. */
#include "tests/support/specializing.h"

#include <string.h>

static const char *steps(Pass *pass, const char *body, long n)
{
    const char *source = arena_format(pass->arena, "void f(int n, const float *x, float *y) { %s }", body);
    return steps_of(pass, request_for(pass, source, n));
}

static const char *text_of(Pass *pass, const char *body, long n)
{
    const char *source = arena_format(pass->arena, "void f(int n, const float *x, float *y) { %s }", body);
    VariantRequest request = request_for(pass, source, n);
    return generate_variant(pass->arena, &request).text;
}

static void the_loop_along_memory_goes_innermost_from_any_depth(void **state)
{
    Pass *pass = *state;
    const char *done = steps(pass,
                             "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)"
                             " y[(k * n + j) * n + i] = 2 * x[(k * n + j) * n + i];",
                             100);
    assert_text_has(done, "move loop j outside loop i; move loop k outside loop i;");
    assert_text_has(done, "run loop i in 2 vectors of 8 lanes;");
}

static void independent_columns_go_through_all_rows_in_strips(void **state)
{
    Pass *pass = *state;
    assert_text_has(steps(pass,
                          "for (int i = 1; i < n; i++) for (int j = 0; j < n; j++)"
                          " y[i * n + j] = y[(i - 1) * n + j] * x[i * n + j] + 1;",
                          2048),
                    "cut loop j into tiles of 256; move loop j.tiles outside loop i; run loop j.tiles on threads;");
}

static void independent_rows_move_outside_a_loop_that_runs_in_order(void **state)
{
    Pass *pass = *state;
    assert_text_has(steps(pass,
                          "for (int t = 0; t < n; t++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
                          " y[i * n + j] = y[i * n + j] * y[i * n + j] + x[t];",
                          200),
                    "move loop i outside loop t; run loop i on threads;");
}

static void guarded_taps_are_written_out_and_their_edges_peeled(void **state)
{
    Pass *pass = *state;
    assert_text_has(steps(pass,
                          "for (int i = 0; i < n; i++) { float s = 0; for (int t = -5; t <= 5; t++)"
                          " if (i + t >= 0 && i + t < n) s += x[i + t]; y[i] = s; }",
                          1000),
                    "write out each iteration of loop t; peel the edges off loop i;");
}

static void what_a_nest_comes_back_to_stays_in_the_cache(void **state)
{
    Pass *pass = *state;
    assert_null(strstr(steps(pass,
                             "for (int i = 0; i < n; i++) { for (int j = 0; j < n; j++) y[j] = x[i * n + j];"
                             " y[n + i] = y[i] * y[n - i]; }",
                             8000),
                       "bypass the cache"));
}

static void a_large_transposition_writes_past_the_cache(void **state)
{
    Pass *pass = *state;
    const char *body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) y[j * n + i] = x[i * n + j];";
    assert_text_has(steps(pass, body, 8000), "bypass the cache with the stores of loop i;");
    assert_null(strstr(steps(pass, body, 300), "bypass the cache"));
    assert_text_has(steps(pass, body, 8000), "fetch what comes next during loop j.x;");
    assert_null(strstr(steps(pass, body, 300), "fetch what comes next"));
}

static void bytes_fill_their_vectors_and_long_totals_fit_theirs(void **state)
{
    Pass *pass = *state;
    VariantRequest blend = request_for(pass,
                                       "void f(int n, const unsigned char *a, unsigned char *y) {"
                                       " for (int i = 0; i < n; i++) y[i] = (3 * a[i] + y[i]) >> 2; }",
                                       1000),
                   count = request_for(pass,
                                       "long f(int n, const float *x) { long c = 0;"
                                       " for (int i = 0; i < n; i++) c += x[i] > 0; return c; }",
                                       1000);
    assert_text_has(steps_of(pass, blend), "run loop i in 2 vectors of 16 lanes;");
    assert_text_has(generate_variant(pass->arena, &blend).text, "whet_short16");
    const char *row = "void f(int n, const unsigned char *a, unsigned char *y) {"
                      " for (int i = 0; i < n; i++) y[i] = a[i] > 9 ? a[i] : 0; }";
    assert_text_has(steps_of(pass, request_for(pass, row, 12)), "run loop i in 1 vector of 8 lanes;");
    const char *text = generate_variant(pass->arena, &count).text;
    assert_text_has(text, "whet_long4 c_");
    assert_null(strstr(text, "whet_long8"));
}

static void a_test_of_the_counter_is_made_in_the_lanes_of_the_data(void **state)
{
    const char *text = text_of(*state,
                               "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)"
                               " y[i * n + j] = j <= i ? x[i * n + j] : 0;",
                               1000);
    assert_text_has(text, "_load_float8(");
    assert_null(strstr(text, "whet_long8"));
}

static void a_long_row_that_reads_its_best_key_again_is_split(void **state)
{
    assert_text_has(steps(*state,
                          "for (int i = 0; i < n; i++) { int b = 0; for (int j = 1; j < n; j++)"
                          " if (x[i * n + j] > x[i * n + b]) b = j; y[i] = b; }",
                          1000),
                    "find the extreme and then its place in loop j;");
}

static void records_are_loaded_up_to_their_last_element_and_no_further(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, "for (int i = 0; i < n; i++) y[i] = x[2 * i];", 40);
    assert_text_has(text, "whet_shuffle_1(whet_int8, whet_at(whet_float8, x + 2 * i), "
                          "whet_at(whet_float8, x + (2 * i + 7)), 0, 2, 4, 6, 9, 11, 13, 15)");
}

static void records_are_stored_whole_only_without_gaps(void **state)
{
    Pass *pass = *state;
    const char *whole = "whet_at(whet_float8, y + (2 * i + 8)) =";
    assert_text_has(text_of(pass, "for (int i = 0; i < n; i++) { y[2 * i + 1] = x[i]; y[2 * i] = -x[i]; }", 40), whole);
    const char *others[] = {"y[3 * i] = x[i]; y[3 * i + 1] = -x[i];", "y[2 * i] = x[i]; y[2 * i + 1] = y[2 * i] * 3;"};
    for (int k = 0; k < COUNT_OF(others); k++) {
        const char *text =
            text_of(pass, arena_format(pass->arena, "for (int i = 0; i < n; i++) { %s }", others[k]), 40);
        assert_text_has(text, "y_lanes[7]");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_loop_along_memory_goes_innermost_from_any_depth),
        PASS_TEST(independent_columns_go_through_all_rows_in_strips),
        PASS_TEST(independent_rows_move_outside_a_loop_that_runs_in_order),
        PASS_TEST(guarded_taps_are_written_out_and_their_edges_peeled),
        PASS_TEST(what_a_nest_comes_back_to_stays_in_the_cache),
        PASS_TEST(a_large_transposition_writes_past_the_cache),
        PASS_TEST(bytes_fill_their_vectors_and_long_totals_fit_theirs),
        PASS_TEST(a_test_of_the_counter_is_made_in_the_lanes_of_the_data),
        PASS_TEST(a_long_row_that_reads_its_best_key_again_is_split),
        PASS_TEST(records_are_loaded_up_to_their_last_element_and_no_further),
        PASS_TEST(records_are_stored_whole_only_without_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
