#include "ast/passes/lower_lanes.h"
#include "ast/passes/scanning.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static const Region *in_blocks(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Symbol *summing = NULL;
    return split_scan(pass, region, iterator, 100, 4, &summing);
}

static const Region *in_lanes(Pass *pass, const Region *region, const Symbol *iterator)
{
    return scan_in_lanes(pass, region, iterator, 4);
}

static const char *text_of(Pass *pass, const Region *region)
{
    assert_non_null(region);
    return stmt_text(pass->arena, region->body);
}

static void the_element_before_becomes_a_variable(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, carry_elements, "x[i + 1] = x[i] + y[i];"),
                  "if (0 < n) { float x_last = x[0];"
                  " for (long i = 0; i < n; i++) { x_last = x_last + y[i]; x[i + 1] = x_last; } }");
    static const char *const OTHERS[] = {"x[i + 2] = x[i] + y[i];", "if (k[i]) x[i + 1] = x[i] + y[i];",
                                         "x[i + 1] = k[i] ? x[i] : 0;", "x[i + 1] = x[i] + y[i]; x[k[i]] = 0;"};
    for (int k = 0; k < COUNT_OF(OTHERS); k++)
        assert_refused(pass, apply_to_loop(pass, carry_elements, OTHERS[k]), "does not always read");
}

static void a_round_totals_its_blocks_and_then_scans_them(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, in_blocks, "x[i] = s; if (k[i] > 0) s += y[i];");
    const char *text = text_of(pass, region);
    assert_text_has(text, "for (long i_rounds = 0; i_rounds < n; i_rounds += 400)");
    assert_text_has(text, "s_total = s_total + (k[i_terms] > 0 ? y[i_terms] : -0.0f);");
    assert_text_has(text, "float s_total = s_blocks[i_starts]; s_blocks[i_starts] = s; s = s + s_total;");
    assert_text_has(text, "float s = s_blocks[i_blocks];");
    assert_non_null(spread_loop(pass, region, loop_named(pass, region, "i.totals"), SPREAD_THREADS, 1, 0));
    assert_non_null(spread_loop(pass, region, loop_named(pass, region, "i.blocks"), SPREAD_THREADS, 1, 0));
}

static void signed_terms_are_totalled_without_overflow(void **state)
{
    Pass *pass = *state;
    pass->exact = true;
    const Region *region = region_of(pass, "void f(long n, const int *k, int *out) { int at = 0;"
                                           " for (long i = 0; i < n; i++) { at -= k[i]; out[i] = at; } }");
    assert_text_has(text_of(pass, in_blocks(pass, region, loop_named(pass, region, "i"))),
                    "at_total = at_total + (0u - (unsigned int)k[i_terms]);");
}

static void lanes_start_from_the_terms_below_them(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, in_lanes, "s *= y[i]; x[i] = s;");
    assert_non_null(region);
    const char *text = stmt_text(pass->arena, lower_lanes(pass->arena, region->body));
    assert_text_has(text, "(1.0f, 1.0f, s_total[0], s_total[1]) * s_total;");
    assert_text_has(text, "s = s * s_total[3]; s_2 = s_2 * y[i : 4]; x[i : 4] = s_2;");
}

static void what_only_looks_like_a_scan_is_refused(void **state)
{
    static const char *const CASES[][2] = {
        {"x[i] = y[i];", "carries no variable"},
        {"s = y[i] - s; x[i] = s;", "does not just take in"},
        {"s = 2 * s + y[i]; x[i] = s;", "does not just take in"},
        {"s += y[i]; x[i] = s; s += 1;", "does not just take in"},
        {"if (s < 9) s += y[i]; x[i] = s;", "does not just take in"},
        {"s += y[i]; t += s; x[i] = t;", "does not just take in"},
        {"s = s > y[i] ? s : y[i]; x[i] = s;", "does not just take in"},
        {"for (long j = 0; j < n; j++) s += y[j]; x[i] = s;", "does not just take in"},
        {"x[i] = s; s += x[i];", "`x[i]` is written here, and may then go into `s`"},
        {"s += x[i]; x[i + 1] = s;", "in another iteration"},
    };
    Pass *pass = *state;
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        assert_refused(pass, apply_to_loop(pass, in_blocks, CASES[k][0]), CASES[k][1]);
        assert_refused(pass, apply_to_loop(pass, in_lanes, CASES[k][0]), CASES[k][1]);
    }
    assert_non_null(apply_to_loop(pass, in_lanes, "float v = x[i]; x[i] = s; s += v;"));
    const Region *ending = loop_around(pass, "for (int j = 0; j < 99; j++) { s += y[j]; x[j] = s; if (k[j]) break; }");
    assert_refused(pass, in_lanes(pass, ending, loop_named(pass, ending, "j")), "its data end it");
    pass->exact = true;
    assert_refused(pass, apply_to_loop(pass, in_lanes, "s += y[i]; x[i] = s;"), "accumulate `s` in parts");
}

static void sizes_and_surroundings_are_checked(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "s += y[i]; x[i] = s;");
    const Symbol *i = loop_named(pass, region, "i"), *summing = NULL;
    assert_refused(pass, split_scan(pass, region, i, 0, 4, &summing), "rounds of 4 blocks of 0");
    assert_refused(pass, scan_in_lanes(pass, region, i, 3), "a power of two");
    assert_refused(pass, in_blocks(pass, in_lanes(pass, region, i), i), "already scheduled");
    assert_refused(pass, spread_loop(pass, in_lanes(pass, region, i), i, SPREAD_THREADS, 1, 0), "in parallel");
    assert_refused(pass, apply_to_loop(pass, in_lanes, "s += y[i]; for (long j = 0; j < n; j++) x[i * n + j] = s;"),
                   "a loop inside it");
    assert_refused(pass, apply_to_loop(pass, in_lanes, "float v[2]; v[k[i]] = s; s += y[i]; x[i] = v[k[i]];"),
                   "its own array `v`");

    region = loop_around(pass, "float v = 0; for (long j = 0; j < n; j++) { v += y[j]; x[i * n + j] = v; }");
    region = use_lanes(pass, region, loop_named(pass, region, "i"), 4, 1);
    assert_refused(pass, in_lanes(pass, region, loop_named(pass, region, "j")), "already has them");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_element_before_becomes_a_variable),      PASS_TEST(a_round_totals_its_blocks_and_then_scans_them),
        PASS_TEST(signed_terms_are_totalled_without_overflow), PASS_TEST(lanes_start_from_the_terms_below_them),
        PASS_TEST(what_only_looks_like_a_scan_is_refused),     PASS_TEST(sizes_and_surroundings_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
