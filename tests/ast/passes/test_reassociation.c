/* Reshaping chains, and partial results across a loop. */
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static void a_chain_starts_with_what_is_fixed_and_ends_with_what_is_carried(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, balance_chains, "x[i + 1] = x[i] + y[i] + s + y[i + 1] + t;"),
                  "for (long i = 0; i < n; i++) { x[i + 1] = s + t + (y[i] + y[i + 1]) + x[i]; }");
}

static void a_compensated_sum_keeps_its_order(void **state)
{
    Pass *pass = *state;
    const char *kahan = "float term = y[i] - t, next = s + term; t = (next - s) - term; s = next;";
    assert_refused(pass, apply_to_loop(pass, balance_chains, kahan), "there are none");
    assert_refused(pass, apply_to_loop(pass, reassociate_across, kahan), "not just to accumulate");
}

static void sums_products_and_extremes_accumulate_in_parts(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, reassociate_across, "if (y[i] > 0) s -= y[i]; t = y[i] < t ? y[i] : t;"),
                  "for (long i = 0; i < n; i++) { /* partial s, partial t */ if (y[i] > 0.0f) { s = s - y[i]; } t = "
                  "min(y[i], t); }");
    assert_region(pass, apply_to_loop(pass, reassociate_across, "x[i % 4] *= y[i];"),
                  "for (long i = 0; i < n; i++) { /* partial x */ x[i % 4] = x[i % 4] * y[i]; }");
}

static void what_only_looks_like_a_reduction_is_refused(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {"s += y[i]; x[i] = s;",     /* a scan */
                                         "s = y[i] - s;",            /* alternates */
                                         "s = s * t + y[i];",        /* two operators */
                                         "s += y[i]; s *= t;",       /* likewise */
                                         "s += s * y[i];",           /* reads itself */
                                         "s = s > y[i] ? s : y[i];", /* starts again after a NaN */
                                         "s = (int)(s + y[i]);",     /* truncates at each step */
                                         "x[0] += y[i]; x[i + 1] = x[0];"};
    for (int k = 0; k < COUNT_OF(BODIES); k++)
        assert_refused(pass, apply_to_loop(pass, reassociate_across, BODIES[k]), "not just to accumulate");
}

static void exact_math_allows_only_integer_reductions(void **state)
{
    Pass *pass = *state;
    pass->exact = true;
    assert_refused(pass, apply_to_loop(pass, reassociate_across, "s += y[i];"), "cannot accumulate `s` in parts");
    assert_refused(pass, apply_to_loop(pass, balance_chains, "x[i] = y[i] + s + t;"), "must keep their bits");
    const Region *region =
        region_of(pass, "int f(long n, int s, const int *k) { for (long i = 0; i < n; i++) s += k[i]; return s; }");
    assert_region(pass, reassociate_across(pass, region, loop_named(pass, region, "i")),
                  "for (long i = 0; i < n; i++) { /* partial s */ s = s + k[i]; }");
}

static void reciprocal_roots_are_estimated_in_float_alone(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, refine_roots, "x[i] = s / __builtin_sqrtf(y[i]);"),
                  "for (long i = 0; i < n; i++) { x[i] = s * rsqrt(y[i]); }");
    assert_refused(pass, apply_to_loop(pass, refine_roots, "x[i] = s / __builtin_sqrt(y[i]);"), "there are none");
}

static void a_search_is_two_reductions_and_one_iteration(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, split_search, "if (y[i] > s) { s = y[i]; t = x[i]; }"),
                  "float s_key = s; for (long i = 0; i < n; i++) { /* partial s_key */ s_key = max(y[i], s_key); }"
                  "long s_place = 9223372036854775807; for (long i = 0; i < n; i++) { /* partial s_place */"
                  " s_place = min(y[i] == s_key ? i : 9223372036854775807, s_place); }"
                  "if (s_place != 9223372036854775807) { if (y[s_place] > s) { s = y[s_place]; t = x[s_place]; } }");
    assert_refused(pass, apply_to_loop(pass, split_search, "if (y[i] > s) { s = y[i]; t += 1; }"),
                   "does more than search");
    assert_refused(pass, apply_to_loop(pass, split_search, "if (y[i] > s) { s = x[i]; t = 1; }"),
                   "does more than search");
    assert_refused(pass,
                   apply_to_loop(pass, split_search, "if (y[i] * y[i] + 1 > s) { s = y[i] * y[i] + 1; t = x[i]; }"),
                   "round in two ways");

    const char *extreme = "if (y[i] > s) s = y[i];";
    assert_refused(pass, apply_to_loop(pass, split_search, extreme), "does more than search");
    pass->exact = true;
    assert_non_null(apply_to_loop(pass, split_search, extreme));
    assert_refused(pass, apply_to_loop(pass, split_search, "s = s > y[i] ? s : y[i];"), "does more than search");
    assert_refused(pass, apply_to_loop(pass, split_search, "if (y[i] - s > s) s = y[i] - s;"), "does more than search");
}

static const Region *split_place_search(Pass *pass, const char *body)
{
    const Region *region = region_of(pass, arena_format(pass->arena,
                                                        "int f(int n, float *x) { int at = 0;"
                                                        " for (int i = 0; i < n; i++) { %s } return at; }",
                                                        body));
    return split_search(pass, region, loop_named(pass, region, "i"));
}

static void a_search_may_keep_only_the_place(void **state)
{
    Pass *pass = *state;
    const Region *region = split_place_search(pass, "if (x[i] > x[at]) at = i;");
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body),
                    "if (0 < (long)n) { float extreme = x[(long)at]; float extreme_key = extreme;");
    static const char *const OTHERS[] = {"if (x[i] > x[at + 1]) at = i;", "if (x[i] > x[at]) at = i + 1;",
                                         "if (x[i] > x[at]) { at = i; x[i] = 0; }", "if (x[i] > x[at]) at = (short)i;",
                                         "if (x[i] + i > x[at] + i) at = i;"};
    for (int k = 0; k < COUNT_OF(OTHERS); k++)
        assert_refused(pass, split_place_search(pass, OTHERS[k]), "does more than search");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_chain_starts_with_what_is_fixed_and_ends_with_what_is_carried),
        PASS_TEST(a_compensated_sum_keeps_its_order),
        PASS_TEST(sums_products_and_extremes_accumulate_in_parts),
        PASS_TEST(what_only_looks_like_a_reduction_is_refused),
        PASS_TEST(exact_math_allows_only_integer_reductions),
        PASS_TEST(reciprocal_roots_are_estimated_in_float_alone),
        PASS_TEST(a_search_is_two_reductions_and_one_iteration),
        PASS_TEST(a_search_may_keep_only_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
