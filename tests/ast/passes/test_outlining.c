/* What an outlined region tests at the call, and what cannot be outlined. */
#include "ast/passes/outlining.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

#include <string.h>

static const char *prelude_text(Pass *pass, const Outline *outline)
{
    return stmt_text(pass->arena, stmt_block(pass->arena, outline->region->prelude));
}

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
    assert_text_has(only_guard(pass, region, region), "|| (long)y == (long)x");
    const Region *threaded = spread_loop(pass, region, loop_named(pass, region, "i"), SPREAD_THREADS, 1, 0);
    assert_text(only_guard(pass, region, threaded), "x_to <= y_from || y_to <= x_from");
}

static void what_is_read_early_must_not_be_the_output(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {
        "for (long i = 0; i < n; i++) y[i] = 7; long m = x[0]; for (long i = 0; i < n; i++) y[i] += m;",
        "if (n) for (long i = 0; i < x[0]; i++) y[i & 7] = 0;"};
    for (int k = 0; k < COUNT_OF(BODIES); k++) {
        const Region *region =
            region_of(pass, arena_format(pass->arena, "void f(long n, const long *x, long *y) { %s }", BODIES[k]));
        assert_null(strstr(only_guard(pass, region, region), "=="));
    }
}

static void an_inspection_waits_for_the_guards_on_what_it_reads(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long n, int *k, int *at, float *x, float *y) {"
                                           " for (long i = 0; i < n; i++) y[i] = x[at[k[i]]]; }");
    const char *prelude = prelude_text(pass, outline_region(pass, region, region, "f", false));
    const char *inspection = strstr(prelude, "long x_last");
    assert_non_null(inspection);
    assert_text_has(inspection, "k_to <= y_from");
    assert_text_has(inspection, "at_to <= y_from");
}

static void a_long_chain_of_definitions_is_inspected(void **state)
{
    Pass *pass = *state;
    const char *body = "long a0 = k[i] & 7;";
    for (int k = 1; k <= 40; k++)
        body = arena_format(pass->arena, "%s long a%d = k[i] > %d ? a%d : a%d / 2;", body, k, k, k - 1, k - 1);
    const Region *region = loop_around(pass, arena_format(pass->arena, "%s x[i] = y[a40];", body));
    assert_text_has(prelude_text(pass, outline_region(pass, region, region, "f", false)), "y_last = max(a40, y_last)");
}

static void arrays_that_are_only_read_need_no_guard(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "s += x[i] * y[i];");
    const Outline *outline = outline_region(pass, region, region, "f", true);
    assert_int_equal(outline->guards.count, 0);
    assert_int_equal(outline->results.count, 1);
}

static void a_device_is_told_at_the_call_how_much_to_copy(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[i] = k[i] ? y[i] : 0;");
    assert_null(strstr(prelude_text(pass, outline_region(pass, region, region, "f", false)), "for"));
    assert_text_has(
        prelude_text(pass, outline_region(pass, region, region, "f", true)),
        "for (long i = 0; i < n; i++) { if (k[i] != 0) { y_first = min(i, y_first); y_last = max(i, y_last); } }");
}

static void an_indirect_subscript_is_inspected(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "long at = k[i]; s += x[i]; x[i] = y[at];");
    assert_text_has(
        prelude_text(pass, outline_region(pass, region, region, "f", false)),
        "for (long i = 0; i < n; i++) { long at = (long)k[i]; y_first = min(at, y_first); y_last = max(at, y_last); }");
}

static void a_range_that_depends_on_results_cannot_be_known(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[i] = y[(long)x[i]];");
    assert_refused(pass, outline_region(pass, region, region, "f", false),
                   "how much of `y` is used: that depends on `x[i]`");
    region = loop_around(pass, "if (x[i] > 0) x[i] = y[i];");
    assert_non_null(outline_region(pass, region, region, "f", false));
    assert_refused(pass, outline_region(pass, region, region, "f", true), "how much of `y` is used");
}

static void a_scatter_is_not_inspected_through_two_levels(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(
        pass, "void f(long n, const int *r, const int *p, int *y) { for (long i = 0; i < n; i++) y[p[r[i]]] = 0; }");
    assert_refused(pass, outline_region(pass, region, region, "f", false), "that depends on `p[");
}

static const Outline *outline_of(Pass *pass, const char *function)
{
    const Region *region = region_of(pass, function);
    return outline_region(pass, region, region, "f", false);
}

static void a_rehearsal_follows_nothing_that_it_cannot_keep_the_stores_from(void **state)
{
    Pass *pass = *state;
    const char *function =
        "void f(long n, int *next, int *at, int *on, int *y) { for (long i = 0; i < n; i++) {"
        " if (next[next[i]]) y[at[i]] = 1; y[at[i]] = 0; if (on[i] && on[i + n]) y[at[i] + 1] = 0; } }";
    assert_refused(pass, outline_of(pass, function), "that depends on `next[");
}

static void rows_of_floats_may_change_bytes_but_no_other_integers(void **state)
{
    Pass *pass = *state;
    static const char FUNCTION[] = "void f(long n, %s *mask, int *at, int *on, float **rows) {"
                                   " for (long i = 0; i < n; i++) if (!mask[at[i]] || on[i]) rows[i][0] = 0; }";
    assert_non_null(outline_of(pass, arena_format(pass->arena, FUNCTION, "short")));
    assert_refused(pass, outline_of(pass, arena_format(pass->arena, FUNCTION, "char")), "that depends on `mask[");
}

static void the_usual_rows_and_scatters_need_no_rehearsal(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {"for (long j = 0; j < n; j++) if (mask[i][j]) rows[i][j] = 0;",
                                         "for (long j = 0; j < at[i]; j++) counts[i][j] = 0;",
                                         "for (long j = 0; j < *m; j++) counts[i][j] = 0;", "y[at[i] / 4] += 1;"};
    for (int k = 0; k < COUNT_OF(BODIES); k++) {
        const char *function = arena_format(pass->arena,
                                            "void f(long n, int *m, int *at, char **mask, float **rows, int **counts,"
                                            " int *y) { for (long i = 0; i < n; i++) %s }",
                                            BODIES[k]);
        const Outline *outline = outline_of(pass, function);
        assert_non_null(outline);
        assert_null(strstr(prelude_text(pass, outline), "clear"));
    }
}

static const char *guards_text(Pass *pass, const char *function)
{
    const Outline *outline = outline_of(pass, function);
    const char *text = "";
    FOR_EACH (guard, outline->guards)
        text = arena_format(pass->arena, "%s %s;", text, expr_text(pass->arena, *guard));
    return text;
}

static void ranges_from_sizes_in_memory_must_not_wrap_around(void **state)
{
    Pass *pass = *state;
    static const char FLAT[] = "void f(const %s *m, long *y) { y[0] = 1; for (long i = 0; i < %s; i++) y[i] = 7; }";
    assert_text_has(guards_text(pass, arena_format(pass->arena, FLAT, "long", "2 * *m")),
                    "2.0 * fabs((double)m_value) + 1.0 < 9e+18;");
    assert_null(strstr(guards_text(pass, arena_format(pass->arena, FLAT, "int", "2 * *m")), "fabs"));
    assert_text_has(guards_text(pass, "void f(long n, const long *m, long **rows) { for (long i = 0; i < n; i++)"
                                      " for (long j = 0; j < *m; j++) rows[i][4 * j] = 0; }"),
                    "4.0 * fabs((double)m_value)");
}

static void a_steady_loop_is_inspected_at_its_ends(void **state)
{
    Pass *pass = *state;
    static const char FUNCTION[] = "void f(long n, const int *at, const float *x, float *y) {"
                                   " for (long i = 0; i < n; i++) for (long j = 2; j < n; j += 3) %s }";
    static const char *const CASES[][2] = {
        {"y[i] += x[at[i] + j];", "if (2 < n) { x_first = min((long)at[i] + 2, x_first);"
                                  " x_last = max((long)at[i] + 3 * (n / 3) - 1, x_last); }"},
        {"y[i] += x[at[i] - j];", "if (2 < n) { x_first = min((long)at[i] - 3 * (n / 3) + 1, x_first);"
                                  " x_last = max((long)at[i] - 2, x_last); }"},
        {"y[i] += x[at[i] * j];", "if (2 < n) { for (long end = 0; end < 2; end++) {"},
        {"y[i] += x[at[i]] * j;", "if (2 < n) { x_first = min((long)at[i], x_first);"},
        {"y[i] += x[at[i] + j * j];", "for (long j = 2; j < n; j += 3)"},
        {"y[i] += x[at[i] + j % 7];", "for (long j = 2; j < n; j += 3)"},
        {"y[i] += x[at[j] + j];", "for (long j = 2; j < n; j += 3)"},
        {"if (j != 5) y[i] += x[at[i] + j];", "for (long j = 2; j < n; j += 3)"},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_text_has(prelude_text(pass, outline_of(pass, arena_format(pass->arena, FUNCTION, CASES[k][0]))),
                        CASES[k][1]);
    assert_text_has(prelude_text(pass, outline_of(pass, arena_format(pass->arena, FUNCTION, CASES[2][0]))),
                    "x_last = max((long)at[i] * (3 * end * (n / 3) - 3 * end + 2), x_last);");
}

static void a_float_may_change_a_byte_that_is_read_early(void **state)
{
    Pass *pass = *state;
    static const char FUNCTION[] = "void f(const %s *which, const int *sizes, float *y) {"
                                   " y[0] = 0; for (long i = 0; i < sizes[*which]; i++) y[i] = 1; }";
    assert_text_has(prelude_text(pass, outline_of(pass, arena_format(pass->arena, FUNCTION, "short"))), "sizes_value");
    const Region *region = region_of(pass, arena_format(pass->arena, FUNCTION, "unsigned char"));
    assert_null(strstr(stmt_text(pass->arena, stmt_block(pass->arena, region->prelude)), "sizes_value"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_written_array_must_not_overlap_another),
        PASS_TEST(the_same_array_is_allowed_where_the_schedule_allows_it),
        PASS_TEST(what_is_read_early_must_not_be_the_output),
        PASS_TEST(an_inspection_waits_for_the_guards_on_what_it_reads),
        PASS_TEST(a_long_chain_of_definitions_is_inspected),
        PASS_TEST(arrays_that_are_only_read_need_no_guard),
        PASS_TEST(a_device_is_told_at_the_call_how_much_to_copy),
        PASS_TEST(an_indirect_subscript_is_inspected),
        PASS_TEST(a_range_that_depends_on_results_cannot_be_known),
        PASS_TEST(a_scatter_is_not_inspected_through_two_levels),
        PASS_TEST(a_rehearsal_follows_nothing_that_it_cannot_keep_the_stores_from),
        PASS_TEST(rows_of_floats_may_change_bytes_but_no_other_integers),
        PASS_TEST(the_usual_rows_and_scatters_need_no_rehearsal),
        PASS_TEST(ranges_from_sizes_in_memory_must_not_wrap_around),
        PASS_TEST(a_steady_loop_is_inspected_at_its_ends),
        PASS_TEST(a_float_may_change_a_byte_that_is_read_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
