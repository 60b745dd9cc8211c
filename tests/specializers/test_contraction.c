/* Products get register tiles by default, whichever way they are written, and panels where those pay. */
#include "autotune/specialize/generate.h"
#include "backends/device.h"
#include "tests/support/rewriting.h"
#include "tests/support/snippet.h"

#include <string.h>

#define ROWS "for (long i = 0; i < n; i++) "
#define COLUMNS "for (long j = 0; j < m; j++) "
#define DEPTH "for (long k = 0; k < p; k++) "
#define PRODUCT ROWS COLUMNS "{ float s = 0;" DEPTH "s += a[i * p + k] * b[k * m + j]; c[i * m + j] = s; }"

static const long LARGE[8] = {1000, 1000, 1000};

static const char *steps_of(Pass *pass, const char *loops, const long *sizes)
{
    Arena *arena = pass->arena;
    const Device device = {.kind = DEVICE_CPU,
                           .cores = 4,
                           .vector_bytes = 32,
                           .instructions = "avx2,fma",
                           .cache_bytes = {32 << 10, 1 << 20, 32 << 20}};
    const char *source = arena_format(
        arena, "void f(long n, long m, long p, float alpha, const float *a, const float *b, float *c) { %s }", loops);
    VariantRequest request = {import_snippet(arena, source), sizes, pass->exact, .device = &device};
    Variant variant = generate_variant(arena, &request);
    assert_non_null(variant.text);
    const char *text = "";
    FOR_EACH (step, variant.steps)
        text = arena_format(arena, "%s%s; ", text, step->description);
    return text;
}

static void a_large_product_is_packed_and_its_tiles_share_the_threads(void **state)
{
    const char *steps = steps_of(*state, PRODUCT, LARGE);
    assert_text_has(steps, "pack panels of 16 along loop j, ");
    assert_text_has(steps, "run loop i.full 6 iterations at a time");
    assert_text_has(steps, "fetch what comes next during loop j.in_full");
    assert_text_has(steps, "fetch what comes next during loop j.pack_whole");
    assert_text_has(steps, "run loop i.blocks on threads");
    assert_text_has(steps, "share those threads with loop j.panels");
}

static void a_long_sum_goes_in_pieces(void **state)
{
    assert_text_has(steps_of(*state, PRODUCT, (long[8]){100, 100, 100000}), " deep;");
}

static void a_small_product_is_tiled_where_it_lies(void **state)
{
    const char *steps = steps_of(*state, PRODUCT, (long[8]){16, 16, 16});
    assert_null(strstr(steps, "pack"));
    assert_text_has(steps, "8 lanes");
    assert_text_has(steps, "at a time");
}

static void loops_in_any_order_and_hoisted_factors_come_to_the_same(void **state)
{
    const char *steps = steps_of(
        *state, DEPTH ROWS "{ float x = alpha * a[i * p + k];" COLUMNS "c[i * m + j] += x * b[k * m + j]; }", LARGE);
    assert_text_has(steps, "accumulate in variables during loop k;");
    assert_text_has(steps, "multiply first the factors that stay the same in loop i;");
    assert_text_has(steps, "pack panels of 16 along loop j");
}

static void exact_math_blocks_but_does_not_regroup(void **state)
{
    Pass *pass = *state;
    pass->exact = true;
    const char *steps =
        steps_of(pass, ROWS COLUMNS DEPTH "c[i * m + j] += alpha * a[i * p + k] * b[k * m + j];", LARGE);
    assert_text_has(steps, "pack panels");
    assert_null(strstr(steps, "multiply first"));
}

static void triangles_and_other_semirings_are_blocked(void **state)
{
    static const char *const CASES[] = {
        ROWS "for (long j = 0; j <= i; j++)" DEPTH "c[i * n + j] += a[i * p + k] * a[j * p + k];",
        ROWS COLUMNS "for (long k = 0; k <= i; k++) c[i * m + j] += a[i * n + k] * b[k * m + j];",
        ROWS COLUMNS "{ float s = 1e9f;" DEPTH "if (a[i * p + k] + b[k * m + j] < s) s = a[i * p + k] + b[k * m + j];"
                     "c[i * m + j] = s; }"};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_text_has(steps_of(*state, CASES[k], LARGE), "pack panels");
}

static void one_row_is_not_worth_a_panel(void **state)
{
    assert_null(strstr(steps_of(*state, PRODUCT, (long[8]){1, 1000, 1000}), "pack"));
}

static void a_transposed_factor_has_its_rows_packed(void **state)
{
    assert_text_has(steps_of(*state, ROWS COLUMNS DEPTH "c[i * m + j] += a[k * n + i] * b[k * m + j];", LARGE),
                    "bunches of 24 rows");
    assert_null(strstr(steps_of(*state, PRODUCT, LARGE), "bunches"));
}

static void a_few_rows_do_not_turn_the_product_over(void **state)
{
    assert_text_has(steps_of(*state, PRODUCT, (long[8]){64, 4096, 1024}), "along loop j");
}

static void a_few_taps_are_written_out_in_full_tiles(void **state)
{
    assert_text_has(
        steps_of(*state,
                 ROWS COLUMNS DEPTH
                 "for (long t = 0; t < 3; t++) c[i * m + j] += a[(i * p + k) * 3 + t] * b[k * (m + 2) + j + t];",
                 LARGE),
        "loop t.in_full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_large_product_is_packed_and_its_tiles_share_the_threads),
        PASS_TEST(a_long_sum_goes_in_pieces),
        PASS_TEST(a_small_product_is_tiled_where_it_lies),
        PASS_TEST(loops_in_any_order_and_hoisted_factors_come_to_the_same),
        PASS_TEST(exact_math_blocks_but_does_not_regroup),
        PASS_TEST(triangles_and_other_semirings_are_blocked),
        PASS_TEST(one_row_is_not_worth_a_panel),
        PASS_TEST(a_transposed_factor_has_its_rows_packed),
        PASS_TEST(a_few_rows_do_not_turn_the_product_over),
        PASS_TEST(a_few_taps_are_written_out_in_full_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
