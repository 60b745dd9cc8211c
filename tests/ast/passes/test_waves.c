/* Tiling a table in waves. tests/specializers/test_tables.c runs the result. */
#include "ast/passes/transform.h"
#include "ast/passes/waves.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "tests/support/rewriting.h"

#define LEFT "for (long j = 0; j < i; j++) "
#define SUM "for (long k = 0; k < j; k++) "
#define SOLVE LEFT SUM "a[i][j] -= a[i][k] * a[j][k];"

static const Region *tiled(Pass *pass, const char *body, int height)
{
    const Region *region = region_of(pass, arena_format(pass->arena,
                                                        "float f(long n, float s, float a[n][n], long *p) {"
                                                        " for (long i = 0; i < n; i++) { %s } return s; }",
                                                        body));
    const Symbol *bands = NULL;
    return tile_in_waves(pass, region, loop_named(pass, region, "i"), height, 4, &bands);
}

static void the_tiles_of_a_wave_are_independent(void **state)
{
    Pass *pass = *state;
    const Region *region = tiled(pass, SOLVE, 8);
    assert_null(verify_region(pass->arena, region));
    assert_text_has(stmt_text(pass->arena, region->body),
                    "for (long i = 8 * i_band; i < min(8 * i_band + 8, n); i++) {"
                    " for (long j = max(4 * i_wave - 4 * i_band, 0); j < min(4 * i_wave - 4 * i_band + 4, i); j++) {");
    assert_non_null(spread_loop(pass, region, loop_named(pass, region, "i.band"), SPREAD_THREADS, 1, 0));
    assert_null(spread_loop(pass, region, loop_named(pass, region, "i.wave"), SPREAD_THREADS, 1, 0));
}

static void other_statements_run_in_the_tile_where_the_loop_before_them_ends(void **state)
{
    Pass *pass = *state;
    const Region *region = tiled(pass, SOLVE "for (long k = 0; k < i; k++) a[i][i] -= a[i][k];", 8);
    assert_null(verify_region(pass->arena, region));
    assert_text_has(
        stmt_text(pass->arena, region->body),
        "if (4 * i_wave - 4 * i_band <= max(0, i) && max(0, i) < 4 * i_wave - 4 * i_band + 4) { for (long k");
}

static void a_statement_before_the_loop_may_fill_the_column_before_it(void **state)
{
    Pass *pass = *state;
    const Region *region = tiled(pass,
                                 "p[n - 1 - i] = 0; for (long j = n - i; j < n; j++)"
                                 " for (long k = 0; k < i; k++) p[j] += k;",
                                 8);
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body), "<= n - i - 1 && n - i - 1 <");
}

static void a_dependence_to_the_left_is_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {LEFT SUM "a[i][j] -= a[i - 1][j + 1];", "`a[i][j]` is written here, and used later in a column further left"},
        {LEFT SUM "a[i][j] -= a[i + 1][k];", "`a[i + 1][k]` is read here, and written later in a column further left"},
        {SOLVE LEFT SUM "a[i][j] *= 2;", "further left"},
        {"a[i][0] = a[i - 1][i - 1];" SOLVE, "further left"},
        {SOLVE "a[i + 1][0] = 1;", "further left"},
        {LEFT SUM "a[i][j] -= a[p[k]][p[j]];", "further left"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, tiled(pass, CASES[k][0], 8), CASES[k][1]);
}

static void other_shapes_are_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {LEFT SUM "s += a[i][k];", "`s` would pass between tiles"},
        {"float d = a[i][i];" LEFT SUM "a[i][j] -= d;", "`d` would pass between tiles"},
        {LEFT "a[i][j] = 0;", "no loop with a further loop inside"},
        {"for (long j = i - 9; j < i; j++)" SUM "a[i][j] += 1;", "both ends of this loop move"},
        {"for (long j = 0; j < p[i]; j++)" SUM "a[i][j] += 1;", "bounds that the counters alone decide"},
        {"for (long j = 0; j < i; j += 2)" SUM "a[i][j] += 1;", "in steps of 1"},
        {"for (long j = 0; j < 5000000; j++)" SUM "p[j] += 1;", "its columns must lie within"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, tiled(pass, CASES[k][0], 8), CASES[k][1]);
    assert_refused(pass, tiled(pass, SOLVE, 0), "the sides of a tile are from 1 to 4096");
    const char *many = "";
    for (int k = 0; k < 40; k++)
        many = arena_format(pass->arena, "%s a[i][j] += a[i][k];", many);
    assert_refused(pass, tiled(pass, arena_format(pass->arena, LEFT SUM "{ %s }", many), 8), "too many subscripts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_tiles_of_a_wave_are_independent),
        PASS_TEST(other_statements_run_in_the_tile_where_the_loop_before_them_ends),
        PASS_TEST(a_statement_before_the_loop_may_fill_the_column_before_it),
        PASS_TEST(a_dependence_to_the_left_is_refused),
        PASS_TEST(other_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
