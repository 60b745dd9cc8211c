/* What normalization makes of the ways people write loops. */
#include "ast/print.h"
#include "tests/support/rewriting.h"

static void flat_subscripts_get_their_dimensions(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long h, long w, const float *in, float *out) {"
                                           " for (long y = 0; y < h; y++) for (long x = 0; x < w; x++) {"
                                           " long at = y * w + x; out[at] = in[(y + 1) * (w + 2) + w + 1 - x]; } }");
    assert_region(
        pass, region,
        "for (long y = 0; y < h; y++) { for (long x = 0; x < w; x++) { out[y][x] = in[y + 1][w - x + 1]; } }");
    assert_int_equal(region->assumptions.count, 0);
}

static void diagonals_of_a_fixed_shape_get_their_dimensions(void **state)
{
    Pass *pass = *state;
    pass->analyzer->arguments = (const long[]){50, 0};
    const Region *region = region_of(pass, "void f(long n, float a[50][50]) {"
                                           " for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)"
                                           " a[i][j] = a[j][j] + a[i][49 - i] + a[49 - j][j]; }");
    assert_text_has(stmt_text(pass->arena, region->body), "a[i][j] = a[j][j] + a[i][-i + 49] + a[-j + 49][j];");
}

static void a_leading_dimension_is_an_assumption(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long m, long n, long ld, float *a) {"
                        " for (long i = 0; i < m; i++) for (long j = 0; j < n; j++) a[i * ld + j] = 0; }");
    assert_int_equal(region->assumptions.count, 1);
    assert_text_has(expr_text(pass->arena, region->assumptions.items[0]), "ld >= n");
}

static void a_shape_that_fails_at_the_tuned_sizes_is_not_taken(void **state)
{
    Pass *pass = *state;
    pass->analyzer->arguments = (const long[]){10, 50, 20, 0};
    const Region *region =
        region_of(pass, "void f(long m, long n, long ld, float *a) {"
                        " for (long i = 0; i < m; i++) for (long j = 0; j < n; j++) a[i * ld + j] = 0; }");
    assert_int_equal(array_named(region, "a")->rank, 1);
}

static void variables_move_into_the_loop_that_owns_them(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long n, float *x) { long i; float t;"
                                           " for (i = 0; i < n; i++) { t = x[i]; x[i] = t * t; } }");
    assert_region(pass, region, "for (long i = 0; i < n; i++) { float t = x[i]; x[i] = t * t; }");
}

static void a_variable_that_carries_a_value_stays_outside(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long n, float *x) { float t = 0;"
                                           " for (long i = 0; i < n; i++) { if (x[i] != 0) t = x[i]; x[i] = t; } }");
    assert_region(pass, region,
                  "float t = 0.0f; for (long i = 0; i < n; i++) { if (x[i] != 0.0f) { t = x[i]; } x[i] = t; }");
}

static void a_conditional_update_is_a_maximum(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "float f(long n, float *x, float top) {"
                                           " for (long i = 0; i < n; i++) if (top < x[i]) top = x[i]; return top; }");
    assert_region(pass, region, "for (long i = 0; i < n; i++) { top = max(x[i], top); }");
}

static void unsigned_arithmetic_is_assumed_not_to_wrap(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(unsigned n, unsigned k, float *x) { for (unsigned i = 0; i < n; i++) x[i + k] = 0; }");
    assert_region(pass, region, "for (long i = 0; i < (long)n; i++) { x[i + (long)k] = 0.0f; }");
    assert_int_equal(region->assumptions.count, 1);
    assert_text_has(expr_text(pass->arena, region->assumptions.items[0]), "<= 4294967295");
}

static void a_size_in_memory_is_read_first(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(const long *n, float *x) { for (long i = 0; i < *n; i++) x[i] = 0; }");
    assert_text(stmt_text(pass->arena, stmt_block(pass->arena, region->prelude)), "long n_value = n[0];");
    assert_region(pass, region, "for (long i = 0; i < n_value; i++) { x[i] = 0.0f; }");
}

static void a_read_that_may_not_happen_is_not(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, const long *k, long *x) { for (long i = 0; i < n; i++) x[i] = *k; }");
    assert_int_equal(region->prelude.count, 0);
}

static void a_last_value_is_computed_after_the_loop(void **state)
{
    Pass *pass = *state;
    assert_region(pass, loop_around(pass, "s = y[i] * t; x[i] = s;"),
                  "for (long i = 0; i < n; i++) { float s = y[i] * t; x[i] = s; } if (0 < n) { s = y[n - 1] * t; }");
    assert_region(pass, loop_around(pass, "s = x[i]; x[i] = 0;"),
                  "for (long i = 0; i < n; i++) { s = x[i]; x[i] = 0.0f; }");
    assert_region(pass, loop_around(pass, "x[i] = s; s = y[i];"),
                  "for (long i = 0; i < n; i++) { x[i] = s; s = y[i]; }");
}

static void a_tiny_array_becomes_variables(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, float *x) { float w[2]; for (long i = 0; i < n; i++) {"
                        " for (long k = 0; k < 2; k++) w[k] = x[2 * i + k]; x[2 * i] = w[0] * w[1]; } }");
    assert_region(pass, region,
                  "for (long i = 0; i < n; i++) { float w0 = x[2 * i]; float w1 = x[2 * i + 1]; x[2 * i] = w0 * w1; }");
}

static void a_tiny_array_stays_if_the_loop_that_declares_it_picks_elements(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(float *x) { for (long i = 0; i < 2; i++) {"
                                           " float w[2]; w[0] = x[i]; w[1] = 2; x[i] = w[i]; } }");
    assert_region(pass, region, "for (long i = 0; i < 2; i++) { float w[2]; w[0] = x[i]; w[1] = 2.0f; x[i] = w[i]; }");
}

static void a_larger_one_moves_into_the_loop_that_fills_it(void **state)
{
    Pass *pass = *state;
    const char *source = "void f(long n, float *x) { float w[99]; for (long i = 0; i < n; i++) {"
                         " for (long k = 0; k < %s; k++) w[k] = x[i]; x[i] = w[i %% 50]; } }";
    const Region *region = region_of(pass, arena_format(pass->arena, source, "99"));
    assert_text_has(stmt_text(pass->arena, region->body), "for (long i = 0; i < n; i++) { float w[99];");
    region = region_of(pass, arena_format(pass->arena, source, "99 - i"));
    assert_text_has(stmt_text(pass->arena, region->body), "float w[99]; for (long i = 0; i < n; i++) {");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(flat_subscripts_get_their_dimensions),
        PASS_TEST(diagonals_of_a_fixed_shape_get_their_dimensions),
        PASS_TEST(a_leading_dimension_is_an_assumption),
        PASS_TEST(a_shape_that_fails_at_the_tuned_sizes_is_not_taken),
        PASS_TEST(variables_move_into_the_loop_that_owns_them),
        PASS_TEST(a_variable_that_carries_a_value_stays_outside),
        PASS_TEST(a_conditional_update_is_a_maximum),
        PASS_TEST(unsigned_arithmetic_is_assumed_not_to_wrap),
        PASS_TEST(a_size_in_memory_is_read_first),
        PASS_TEST(a_read_that_may_not_happen_is_not),
        PASS_TEST(a_last_value_is_computed_after_the_loop),
        PASS_TEST(a_tiny_array_becomes_variables),
        PASS_TEST(a_tiny_array_stays_if_the_loop_that_declares_it_picks_elements),
        PASS_TEST(a_larger_one_moves_into_the_loop_that_fills_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
