/* How much of an array a region touches, and how long arguments must be. */
#include "ast/analysis/footprint.h"
#include "ast/analysis/lengths.h"
#include "tests/support/rewriting.h"
#include "tests/support/snippet.h"

static Footprint footprint_in(Pass *pass, const char *body)
{
    const Region *region = region_of(
        pass,
        arena_format(pass->arena, "void f(long n, float *x, const unsigned char *bytes, const int *k) { %s }", body));
    return *footprint_of(region_footprints(pass->analyzer, region), array_named(region, "x"));
}

static void assert_range(Pass *pass, const char *body, long n, long begin, long end, bool exact)
{
    Footprint footprint = footprint_in(pass, body);
    Analyzer at_size = {.arguments = &n};
    assert_int_equal(estimate(&at_size, footprint.begin), begin);
    assert_int_equal(estimate(&at_size, footprint.end), end);
    assert_int_equal(footprint.exact, exact);
}

static void affine_accesses_give_the_exact_range(void **state)
{
    Pass *pass = *state;
    assert_range(pass, "for (long i = 1; i < n; i++) x[i] = 0;", 10, 1, 10, true);
    assert_range(pass, "for (long i = 1; i < n; i++) x[i] = 0;", 1, 0, 0, true);
    assert_range(pass, "for (long i = 0; i < n; i += 4) x[i] = 0;", 10, 0, 9, true);
    assert_range(pass, "for (long i = 0; i < n; i++) if (i > 0) x[i - 1] = 0;", 10, 0, 9, true);
    assert_range(pass, "for (long i = 0; i < n; i++) for (long j = 0; j < i; j++) x[i * n + j] = 0;", 10, 10, 99, true);
}

static void others_give_a_safe_one(void **state)
{
    Pass *pass = *state;
    assert_range(pass, "for (long i = 0; i < n; i++) if (bytes[i]) x[i] = 0;", 10, 0, 10, false);
    assert_range(pass, "for (long i = 0; i < n; i++) x[bytes[i]] = 0;", 10, 0, 256, false);
    assert_range(pass, "for (long i = 0; i < n; i++) x[i * i] = 0;", 10, 0, 82, false);
    assert_non_null(footprint_in(pass, "for (long i = 0; i < n; i++) x[k[i]] = 0;").unbounded);
}

static void only_a_range_without_gaps_is_overwritten(void **state)
{
    Pass *pass = *state;
    assert_true(
        footprint_in(pass, "for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) x[j * n + i] = 0;").overwritten);
    assert_false(
        footprint_in(pass, "for (long i = 0; i < n; i++) for (long j = 1; j < n; j++) x[i * n + j] = 0;").overwritten);
    assert_false(footprint_in(pass, "for (long i = 0; i < n; i += 2) x[i] = 0;").overwritten);
    assert_false(footprint_in(pass, "for (long i = 0; i < n; i++) x[i] += 1;").overwritten);
}

static void lengths_come_from_the_code(void **state)
{
    Pass *pass = *state;
    const Program *program = import_snippet(
        pass->arena, "struct point { float x, y; };"
                     "void f(int n, int unused, const struct point *p, const int *k, float *table, float *out) {"
                     " for (int i = 0; i < n; i++) out[2 * i + 1] = p[i].x + table[k[i]]; }");
    pass->analyzer->arguments = (const long[]){10, 0, 0, 0, 0, 0};
    Lengths lengths = infer_lengths(pass->arena, program, pass->analyzer->arguments);
    assert_int_equal(estimate(pass->analyzer, lengths.lengths[2].elements), 10);
    assert_int_equal(estimate(pass->analyzer, lengths.lengths[5].elements), 20);
    assert_text_has(lengths.lengths[4].unknown, "nothing bounds the subscript of `table[");
    assert_true(lengths.is_size[0]);
    assert_false(lengths.is_size[1]);
}

static void a_read_counts_even_if_nothing_uses_its_value(void **state)
{
    Pass *pass = *state;
    const Program *program = import_snippet(
        pass->arena, "float f(int n, const float *x, const float *y) { float sum = 0;"
                     " for (int i = 0; i < n; i++) { if (y[i + 1] > 0) break; sum += x[i]; } return sum; }");
    pass->analyzer->arguments = (const long[]){10, 0, 0};
    Lengths lengths = infer_lengths(pass->arena, program, pass->analyzer->arguments);
    assert_int_equal(estimate(pass->analyzer, lengths.lengths[1].elements), 10);
    assert_int_equal(estimate(pass->analyzer, lengths.lengths[2].elements), 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(affine_accesses_give_the_exact_range),         PASS_TEST(others_give_a_safe_one),
        PASS_TEST(only_a_range_without_gaps_is_overwritten),     PASS_TEST(lengths_come_from_the_code),
        PASS_TEST(a_read_counts_even_if_nothing_uses_its_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
