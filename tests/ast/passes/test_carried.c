/* Variables and fixed elements that live from one iteration to the next. */
#include "ast/passes/transform.h"
#include "tests/support/rewriting.h"

static void assert_counted(Pass *pass, const char *start, const char *body, const char *expected)
{
    const char *source =
        arena_format(pass->arena, "void f(long n, float *x, const float *y) { %s for (long i = 0; i < n; i++) { %s } }",
                     start, body);
    assert_region(pass, region_of(pass, source), expected);
}

static void normalization_works_counters_out(void **state)
{
    Pass *pass = *state;
    assert_counted(pass, "long before = n - 1;", "x[i] = y[before]; before = i;",
                   "for (long i = 0; i < n; i++) { x[i] = y[i <= 0 ? n - 1 : i - 1]; }");
    assert_counted(pass, "int at = 0;", "if (y[i] > 0) x[at++] = 1; else x[at++] = 2;",
                   "for (long i = 0; i < n; i++) { if (y[i] > 0.0f) { x[i] = 1.0f; } else { x[i] = 2.0f; } }");
    assert_region(
        pass,
        region_of(pass, "void f(int n, float *x) { for (int i = 0, at = 0; i < n; i++) { x[at] = 1; at += i + 1; } }"),
        "for (long i = 0; i < (long)n; i++) { x[i + (i * i - i) / 2] = 1.0f; }");
}

static void but_not_those_that_wrap_or_follow_the_data(void **state)
{
    Pass *pass = *state;
    assert_counted(pass, "unsigned char at = 0;", "x[at] = 1; at += i;",
                   "unsigned char at = (unsigned char)0;"
                   "for (long i = 0; i < n; i++) { x[(long)at] = 1.0f; at = (unsigned char)((long)at + i); }");
    assert_counted(pass, "long at = 0;", "if (y[i] > 0) at++; x[at] = 1;",
                   "long at = 0; for (long i = 0; i < n; i++) { if (y[i] > 0.0f) { at = at + 1; } x[at] = 1.0f; }");
}

static void a_fixed_element_becomes_a_variable(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, promote_elements, "x[n] -= y[i] * x[i];"),
                  "if (0 < n) { float x_element = x[n];"
                  "for (long i = 0; i < n; i++) { x_element = x_element - y[i] * x[i]; } x[n] = x_element; }");
    const char *reason = "no element of its own that every iteration sets";
    assert_refused(pass, apply_to_loop(pass, promote_elements, "x[3] -= y[i] * x[i];"), reason);
    assert_refused(pass, apply_to_loop(pass, promote_elements, "x[n] -= x[k[i]];"), reason);
    assert_refused(pass, apply_to_loop(pass, promote_elements, "if (y[i] > 0) x[n] = x[i];"), reason);
}

static void a_previous_value_is_computed_again(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, recompute_carried, "x[i] = s; s = y[i];"),
                  "for (long i = 0; i < n; i++) { float s_2 = i <= 0 ? s : y[i - 1]; x[i] = s_2; }"
                  "if (0 < n) { s = y[n - 1]; }");
    const char *reason = "no variable that the next iteration could compute again";
    assert_refused(pass, apply_to_loop(pass, recompute_carried, "x[i] += s; s = x[i];"), reason);
    assert_refused(pass, apply_to_loop(pass, recompute_carried, "x[i] = s; if (y[i] > 0) s = y[i];"), reason);
}

static void fixed_steps_become_a_product(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, close_sums, "x[i] = s; s += t;"),
                  "for (long i = 0; i < n; i++) { float s_2 = i <= 0 ? s : s + (float)i * t; x[i] = s_2; }"
                  "if (0 < n) { s = s + (float)n * t; }");
    assert_refused(pass, apply_to_loop(pass, close_sums, "x[i] = s; s += y[i];"), "grows by a fixed amount");
    assert_refused(pass, apply_to_loop(pass, close_sums, "x[i] = s; s = t - s;"), "grows by a fixed amount");
    pass->exact = true;
    assert_refused(pass, apply_to_loop(pass, close_sums, "x[i] = s; s += t;"), "keep their bits");
}

static void last_values_are_set_after_the_loop(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, defer_last_values, "if (y[i] > 0) s = y[i];"),
                  "long s_place = (-9223372036854775807L - 1);"
                  "for (long i = 0; i < n; i++) { if (y[i] > 0.0f) { s_place = max(i, s_place); } }"
                  "if (s_place >= 0) { s = y[s_place]; }");
    assert_region(pass, apply_to_loop(pass, defer_last_values, "s = x[i]; x[i] = s * s;"),
                  "for (long i = 0; i < n - 1; i++) { float s = x[i]; x[i] = s * s; }"
                  "if (0 < n) { s = x[n - 1]; x[n - 1] = s * s; }");
    const char *reason = "nothing that only matters after it";
    assert_refused(pass, apply_to_loop(pass, defer_last_values, "if (x[i] > 0) s = x[i]; x[i] = 0;"), reason);
    assert_refused(pass, apply_to_loop(pass, defer_last_values, "if (y[i] > 0) s = y[i]; x[i] = s;"), reason);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(normalization_works_counters_out),   PASS_TEST(but_not_those_that_wrap_or_follow_the_data),
        PASS_TEST(a_fixed_element_becomes_a_variable), PASS_TEST(a_previous_value_is_computed_again),
        PASS_TEST(fixed_steps_become_a_product),       PASS_TEST(last_values_are_set_after_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
