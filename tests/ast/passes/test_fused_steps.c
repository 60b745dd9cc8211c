/* Several sweeps in one. tests/backends/opencl/test_families.c runs the results. */
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

#define POINTS "for (long i = 1; i < n; i++) "

static const Region *fused(Pass *pass, const char *body, int steps)
{
    const Region *region =
        region_of(pass, arena_format(pass->arena,
                                     "void f(long steps, long n, float *x, float *y, float *z, float u[2][n])"
                                     "{ for (long t = 0; t < steps; t++) { %s } }",
                                     body));
    const Symbol *rounds = NULL;
    return fuse_steps(pass, region, loop_named(pass, region, "t"), steps, &rounds);
}

static void a_point_keeps_earlier_sweeps_in_variables(void **state)
{
    Pass *pass = *state;
    const Region *region = fused(pass, POINTS "y[i] = 2 * x[i - 1];" POINTS "x[i] = y[i] + z[i];", 3);
    assert_non_null(region);
    const char *text = stmt_text(pass->arena, region->body);
    assert_text_has(text, "for (long i = 2; i < n; i++) { float y_1_0 = 2.0f * x[i - 2];"
                          "float x_2_0 = y_1_0 + z[i - 1]; y[i] = 2.0f * x_2_0; }");
    assert_text_has(text, "y[i] = 2.0f * (i - 1 >= 1 ? x_2_0 : x[i - 1]);");
}

static void fields_may_be_planes_of_one_array(void **state)
{
    Pass *pass = *state;
    const Region *region = fused(pass, POINTS "u[1 - t % 2][i] = u[t % 2][i - 1];", 3);
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body), "t += 6");
}

static void other_loops_are_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {POINTS "y[i] = x[i - 1];" POINTS "z[i] = y[i - 1];" POINTS "x[i] = z[i];", "one or two nests"},
        {POINTS "y[i] = x[i - 1]; for (long i = 0; i < n; i++) x[i] = y[i];", "the same box"},
        {POINTS "y[i] = x[i - 1];" POINTS "{ z[i] = 1; x[i] = y[i]; }", "the same box"},
        {POINTS "y[i] = x[i - 1]; for (long i = t; i < n; i++) x[i] = y[i];", "the same box"},
        {POINTS "y[i] = x[i - 1] - y[i];" POINTS "x[i] = y[i];", "must take turns"},
        {POINTS "y[i] = x[n - i];" POINTS "x[i] = y[i];", "must take turns"},
        {POINTS "x[i] = z[i];", "must take turns"},
        {POINTS "u[1 - t % 2][i] = u[t % 2][i];" POINTS "u[t % 2][i] = u[1 - t % 2][i - 1];", "the same box"},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, fused(pass, CASES[k][0], 3), CASES[k][1]);
    assert_refused(pass, fused(pass, POINTS "y[i] = x[i - 1];" POINTS "x[i] = y[i];", 4), "it takes 3, 5 or 7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_point_keeps_earlier_sweeps_in_variables),
        PASS_TEST(fields_may_be_planes_of_one_array),
        PASS_TEST(other_loops_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
