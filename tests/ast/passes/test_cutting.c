/* Cutting a loop into ranges, versions of it, and peeling its edges. */
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static void a_loop_is_cut_where_subscripts_cross(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(float *x) { for (long i = 0; i < 99; i++) x[i] = x[98 - i]; }");
    assert_region(
        pass, cut_at_dependences(pass, region, loop_named(pass, region, "i")),
        "for (long i = 0; i < 50; i++) { x[i] = x[-i + 98]; } for (long i = 50; i < 99; i++) { x[i] = x[-i + 98]; }");
    region = region_of(pass, "void f(float *x) { for (long i = 1; i < 99; i += 3) x[i] += x[40]; }");
    assert_region(pass, cut_at_dependences(pass, region, loop_named(pass, region, "i")),
                  "for (long i = 1; i < 40; i += 3) { x[i] = x[i] + x[40]; }"
                  "for (long i = 40; i < 43; i += 3) { x[i] = x[i] + x[40]; }"
                  "for (long i = 43; i < 99; i += 3) { x[i] = x[i] + x[40]; }");
}

static void the_ranges_have_plain_bounds_wherever_the_cut_falls(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, long k, float *x) { for (long i = 0; i < n; i++) x[i] += x[k]; }");
    assert_region(pass, cut_at_dependences(pass, region, loop_named(pass, region, "i")),
                  "for (long i = 0; i < min(k, n); i++) { x[i] = x[i] + x[k]; }"
                  "for (long i = max(k, 0); i < min(k + 1, n); i++) { x[i] = x[i] + x[k]; }"
                  "for (long i = max(k + 1, max(k, 0)); i < n; i++) { x[i] = x[i] + x[k]; }");
}

static void but_not_where_dependences_are_everywhere(void **state)
{
    Pass *pass = *state;
    const char *const bodies[] = {"x[i + 1] = x[i];", "x[i] = x[k[i]];", "x[i] = x[i / 2];", "x[i] = s; s = x[0];"};
    for (int k = 0; k < COUNT_OF(bodies); k++)
        assert_refused(pass, apply_to_loop(pass, cut_at_dependences, bodies[k]), "in another iteration");
    assert_refused(pass, apply_to_loop(pass, cut_at_dependences, "x[i] = 1;"), "nothing holds it up");
}

static void a_distance_is_tested_at_run_time(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, long d, float *x) { for (long i = 0; i < n; i++) x[i + d] = x[i]; }");
    const Symbol *i = loop_named(pass, region, "i");
    region = version_loop(pass, region, i, 8);
    assert_region(pass, region,
                  "if (d <= 0 || d >= 8 || d >= n) { for (long i = 0; i < n; i++) { x[i + d] = x[i]; } }"
                  "else { for (long i = 0; i < n; i++) { x[i + d] = x[i]; } }");
    assert_non_null(use_lanes(pass, region, i, 8, 1));
    assert_refused(pass, use_lanes(pass, region, i, 8, 2), "in another iteration");
    assert_refused(pass, use_lanes(pass, region, loop_named(pass, region, "i.otherwise"), 2, 1),
                   "in another iteration");
}

static const Region *version_for_independence(Pass *pass, const Region *region, const Symbol *iterator)
{
    return version_loop(pass, region, iterator, 0);
}

static void no_test_is_made_that_long_loops_must_fail(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, apply_to_loop(pass, version_for_independence, "x[i + 1] = x[i];"), "cannot version loop `i`");
    assert_refused(pass, apply_to_loop(pass, version_for_independence, "x[i] = x[k[i]];"), "cannot version loop `i`");
    const Region *region =
        region_of(pass, "void f(long n, float *x) { for (long r = 0; r < n; r++) for (long i = r; i < 99; i++)"
                        " for (long j = 0; j < r; j++) x[j] = x[j] * x[j] + 1; }");
    assert_refused(pass, version_loop(pass, region, loop_named(pass, region, "i"), 0), "cannot version loop `i`");
}

static void the_middle_of_a_peeled_loop_tests_nothing(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, peel_edges, "if (i > 0 && i + 1 < n) x[i] = y[i - 1];"),
                  "for (long i = 0; i < min(1, n); i++) { if (i > 0 && i + 1 < n) { x[i] = y[i - 1]; } }"
                  "for (long i = 1; i < n - 1; i++) { x[i] = y[i - 1]; }"
                  "for (long i = max(n - 1, 1); i < n; i++) { if (i > 0 && i + 1 < n) { x[i] = y[i - 1]; } }");
    assert_refused(pass, apply_to_loop(pass, peel_edges, "if (i < k[i]) x[i] = 1;"), "tests none against a bound");
    assert_refused(pass, apply_to_loop(pass, peel_edges, "if (2 * i < n) x[i] = 1;"), "tests none against a bound");
    const Region *region =
        region_of(pass, "void f(long n, float *x) { for (long i = 0; i < n; i += 2) if (i) x[i] = 1; }");
    assert_refused(pass, peel_edges(pass, region, loop_named(pass, region, "i")), "it skips iterations");
}

static void a_limit_that_means_none_does_not_overflow_a_bound(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(
        pass, "void f(long n, long last, float *x) { for (long i = 0; i < n; i++) if (i <= last) x[i] = 1; }");
    region = peel_edges(pass, region, loop_named(pass, region, "i"));
    assert_int_equal(region->assumptions.count, 1);
    assert_text_has(expr_text(pass->arena, region->assumptions.items[0]), "last < 281474976710656");
    assert_refused(pass, apply_to_loop(pass, peel_edges, "if (i <= 0x7ffffffffffffff0) x[i] = 1;"), "cannot peel");
}

static void a_loop_that_ends_itself_stays_whole(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(int n, int m, int far, float *x) { for (int i = 0; i < n; i++)"
                                           " for (int k = 0; k < far; k++) { if (k == m) break; x[i * m + k] = 1; } }");
    const Symbol *k = loop_named(pass, region, "k");
    assert_refused(pass, peel_edges(pass, region, k), "its data end it");
    assert_refused(pass, cut_at_dependences(pass, region, k), "its data end it");
    assert_refused(pass, split_loop(pass, region, k, 8, symbol_iterator(pass->arena, "tile")), "its data end it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_loop_is_cut_where_subscripts_cross),
        PASS_TEST(the_ranges_have_plain_bounds_wherever_the_cut_falls),
        PASS_TEST(but_not_where_dependences_are_everywhere),
        PASS_TEST(a_distance_is_tested_at_run_time),
        PASS_TEST(no_test_is_made_that_long_loops_must_fail),
        PASS_TEST(the_middle_of_a_peeled_loop_tests_nothing),
        PASS_TEST(a_loop_that_ends_itself_stays_whole),
        PASS_TEST(a_limit_that_means_none_does_not_overflow_a_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
