/* Sweeps, their slopes, and tiles across a time loop. tests/specializers/test_stencils.c runs the results. */
#include "ast/passes/sweeps.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "tests/support/rewriting.h"

#include <string.h>

#define ROWS "for (long i = 2; i < n - 2; i++) "
#define POINTS ROWS "for (long j = 2; j < n - 2; j++) "

static const Region *stepping(Pass *pass, const char *body)
{
    return region_of(pass,
                     arena_format(pass->arena,
                                  "float f(long steps, long n, long at, float s, float *x, float *y, const int *k,"
                                  " float a[n][n], float b[n][n]) { for (long t = 0; t < steps; t++) { %s }"
                                  " return s; }",
                                  body));
}

static const Sweeps *sweeps_of(Pass *pass, const char *body)
{
    const Region *region = stepping(pass, body);
    return find_sweeps(pass, region, loop_named(pass, region, "t"));
}

static const Region *tiled(Pass *pass, const char *body, int steps, int bands)
{
    const Region *region = stepping(pass, body);
    return tile_in_time(pass, region, loop_named(pass, region, "t"), steps, (int[]){8, 0, 0}, bands);
}

static const char *text_of(Pass *pass, const Region *region)
{
    assert_non_null(region);
    assert_null(verify_region(pass->arena, region));
    return stmt_text(pass->arena, region->body);
}

static void slopes_add_up_the_reach_of_a_step(void **state)
{
    const Sweeps *sweeps = sweeps_of(*state, POINTS "b[i][j] = a[i + 2][j] + a[i][j - 1];" POINTS "a[i][j] = b[i][j];");
    assert_int_equal(sweeps->rank, 2);
    assert_int_equal(sweeps->slopes[0][BEHIND], 2);
    assert_int_equal(sweeps->slopes[1][BEHIND], 1);
    assert_int_equal(sweeps->sweeps.items[1].shifts[1][BEHIND], 1);
}

static void an_axis_that_wraps_round_stays_whole(void **state)
{
    assert_int_equal(sweeps_of(*state, POINTS "b[i][j] = a[i - 1][n - 1 - j];" POINTS "a[i][j] = b[i][j];")->rank, 1);
}

static void opposite_borders_become_sweeps_of_their_own(void **state)
{
    const Sweeps *sweeps = sweeps_of(
        *state, POINTS "b[i][j] = a[i - 1][j + 1];" POINTS "a[i][j] = b[i][j];"
                       "if (n > 4) for (long j = 0; j < n; j++) a[0][j] = a[1][j], a[n - 1][j] = a[n - 2][j];");
    assert_int_equal(sweeps->rank, 2);
    assert_int_equal(sweeps->sweeps.count, 4);
    assert_text(expr_text(((Pass *)*state)->arena, sweeps->sweeps.items[3].point[0]), "n - 1");
}

static void what_no_tile_can_follow_is_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {ROWS "x[i] = x[i - 1];", "the rows of this nest depend on each other"},
        {ROWS "y[i] = x[k[i]];" ROWS "x[i] = y[i];", "at no fixed distance"},
        {ROWS "x[i] += 1; x[0] = x[n - 3];", "at no fixed distance"},
        {ROWS "y[i] = x[i + 60];" ROWS "x[i] = y[i + 60];", "one step reaches too far"},
        {ROWS "s += x[i];", "all points share `s`"},
        {ROWS "y[i] = 1; if (x[3] > 0) " ROWS "x[i] -= 1;", "each tile cannot do it again"},
        {"for (long i = 0; i < t; i++) x[i] += 1;", "no inner loop with fixed bounds"},
        {ROWS "x[i] += 1; y[t] = x[2];", "has no place along the outer loop"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, sweeps_of(pass, CASES[k][0]), CASES[k][1]);
    const char *many = "";
    for (int k = 0; k < 33; k++)
        many = arena_format(pass->arena, "%s" ROWS "x[i] += 1;", many);
    assert_refused(pass, sweeps_of(pass, many), "too many nests");
}

#define SMOOTH ROWS "y[i] = x[i - 1] + x[i + 1];" ROWS "x[i] = y[i];"

static void tiles_lean_back_from_step_to_step(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, tiled(pass, SMOOTH, 4, 1));
    assert_text_has(text, "i_tiles += 8) { for (long t = max(t_first, 0); t < min(t_end, steps); t++) {");
    assert_text_has(text, "long i_from = max(i_tiles + 2 * t_first - 2 * t, i_floor + 2 * t - 2 * t_first);");
    assert_refused(pass, tiled(pass, SMOOTH, 0, 1), "it needs a step of 1, up to 4096 steps");
}

static void bands_follow_the_threads_unless_bits_must_not(void **state)
{
    Pass *pass = *state;
    assert_non_null(strstr(text_of(pass, tiled(pass, SMOOTH, 4, 6)), "threads()"));
    assert_text_has(text_of(pass, tiled(pass, SMOOTH, 4, 0)), "long i_bands = 1;");
    pass->deterministic = true;
    assert_null(strstr(text_of(pass, tiled(pass, SMOOTH, 4, 6)), "threads()"));
}

static void a_bound_that_may_overflow_is_tested_or_refused(void **state)
{
    Pass *pass = *state;
    const Region *region = tiled(pass, SMOOTH "if (at < n) for (long i = 0; i < at; i++) x[i] += 1;", 4, 1);
    assert_text_has(expr_text(pass->arena, region->assumptions.items[region->assumptions.count - 1]),
                    "at < 281474976710656");
    assert_refused(pass, tiled(pass, SMOOTH "if (at) for (long i = 0; i < 1L << 60; i++) x[i] += 1;", 4, 1),
                   "a bound may overflow");
}

static int rank_of(Pass *pass, const char *before, const char *step, const char *after)
{
    const Region *region =
        region_of(pass, arena_format(pass->arena,
                                     "void f(int steps, long n, float *x, float *y, float *z, float u[][n]) { %s"
                                     " for (int t = 0; t < steps; t++) { %s } %s }",
                                     before, step, after));
    const Sweeps *sweeps = find_sweeps(pass, region, loop_named(pass, region, "t"));
    return sweeps ? sweeps->rank : 0;
}

static void buffers_may_change_places_in_any_usual_way(void **state)
{
    Pass *pass = *state;
    assert_int_equal(rank_of(pass, "", ROWS "y[i] = x[i - 1]; float *swap = x; x = y; y = swap;", ""), 1);
    assert_int_equal(
        rank_of(pass, "", ROWS "z[i] = x[i] + y[i - 1]; float *old = x; x = y, y = z, z = old;", "*x = 0;"), 1);
    assert_int_equal(
        rank_of(pass, "", "float *from = t & 1 ? x : y, *to = t & 1 ? y : x;" ROWS "to[i] = from[i - 1];", ""), 1);
    assert_int_equal(rank_of(pass, "int now = 0;", ROWS "u[now ^ 1][i] = u[now][i - 1]; now = 1 - now;", ""), 1);
    assert_int_equal(rank_of(pass, "int now = 0;", ROWS "u[now ^ 1][i] = u[now][i - 1]; if (x[t]) now = 1 - now;", ""),
                     0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(slopes_add_up_the_reach_of_a_step),
        PASS_TEST(an_axis_that_wraps_round_stays_whole),
        PASS_TEST(opposite_borders_become_sweeps_of_their_own),
        PASS_TEST(what_no_tile_can_follow_is_refused),
        PASS_TEST(tiles_lean_back_from_step_to_step),
        PASS_TEST(bands_follow_the_threads_unless_bits_must_not),
        PASS_TEST(a_bound_that_may_overflow_is_tested_or_refused),
        PASS_TEST(buffers_may_change_places_in_any_usual_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
