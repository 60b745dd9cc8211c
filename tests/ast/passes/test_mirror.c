/* Reading columns from a transposed copy. tests/specializers/test_tables.c runs the result. */
#include "ast/passes/mirror.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

#define ENTRIES "for (long j = 0; j < i; j++) "
#define SUM "for (long k = 0; k < j; k++) "

static const Region *mirrored(Pass *pass, const char *body)
{
    const Region *region = region_of(pass, arena_format(pass->arena,
                                                        "void f(long n, float a[n][n], float x[n][n], long *p) {"
                                                        " for (long i = 0; i < n; i++) { %s } }",
                                                        body));
    double reuse = 0;
    return mirror_array(pass, region, loop_named(pass, region, "i"), array_named(region, "a"), &reuse);
}

static const char *text_of(Pass *pass, const char *body)
{
    const Region *region = mirrored(pass, body);
    assert_non_null(region);
    assert_null(verify_region(pass->arena, region));
    return stmt_text(pass->arena, region->body);
}

static void only_what_is_read_is_copied_and_a_sum_is_passed_on_once(void **state)
{
    assert_region(*state, mirrored(*state, ENTRIES "{" SUM "a[i][j] -= a[i][k] * a[k][j]; a[i][j] /= 2; }"),
                  "if (n >= 3) {"
                  "  for (long i_a_1 = 0; i_a_1 < n - 2; i_a_1++) {"
                  "    for (long i_a_2 = i_a_1 + 1; i_a_2 < n - 1; i_a_2++) {"
                  "      a_mirror[i_a_2][i_a_1] = a[i_a_1][i_a_2]; } } }"
                  " for (long i = 0; i < n; i++) {"
                  "  for (long j = 0; j < i; j++) {"
                  "    for (long k = 0; k < j; k++) { a[i][j] = a[i][j] - a[i][k] * a_mirror[j][k]; }"
                  "    a[i][j] = a[i][j] / 2.0f;"
                  "    a_mirror[j][i] = a[i][j]; } }");
}

static void a_store_is_passed_on_before_a_read_can_see_it(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_of(pass, ENTRIES "{ a[i][j] = 1; for (long k = 0; k <= i; k++) x[i][j] += a[k][j]; }"),
                    "a[i][j] = 1.0f; a_mirror[j][i] = a[i][j]; for");
    assert_text_has(text_of(pass, ENTRIES "for (long k = 0; k < n; k++) a[i][j] += a[k][j];"),
                    "a[i][j] = a[i][j] + a_mirror[j][k]; a_mirror[j][i] = a[i][j]; } } }");
}

static void no_element_is_read_that_an_empty_sum_leaves_alone(void **state)
{
    assert_text_has(text_of(*state, ENTRIES SUM "a[i][j] -= a[k][j];"),
                    "} if (0 < j) { a_mirror[j - 1][i] = a[i][j]; }");
}

static void elements_that_may_not_exist_are_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {ENTRIES SUM "if (p[k]) x[i][j] += a[k][j];", "which elements it reads as `a[k][j]` is not known"},
        {ENTRIES SUM "x[i][j] += a[k + p[j]][j];", "which elements it reads as `a[k + p[j]][j]` is not known"},
        {ENTRIES "{" SUM "x[i][j] += a[k][j]; a[p[i]][j] = 0; }", "which elements it writes as `a[p[i]][j]`"},
        {ENTRIES "{" SUM "x[i][j] += a[k][j]; if (p[i]) a[i][j] = 0; }", "which elements it writes as `a[i][j]`"},
        {ENTRIES SUM "if (j % 2 == 0) x[i][j] += a[k][j];", "no plain nest would copy just what it reads"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, mirrored(pass, CASES[k][0]), CASES[k][1]);
}

static void a_nest_with_nothing_to_gain_is_refused(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {ENTRIES SUM "x[i][j] += a[j][k];", ENTRIES SUM "x[i][j] += a[k][k] * a[i][j];",
                                         ENTRIES SUM "a[k][i] += a[k][j];"};
    for (int k = 0; k < COUNT_OF(BODIES); k++)
        assert_refused(pass, mirrored(pass, BODIES[k]), "no innermost loop only reads down its columns");
    const char *many = "";
    for (int k = 0; k < 65; k++)
        many = arena_format(pass->arena, "%s x[i][j] += a[k][j];", many);
    assert_refused(pass, mirrored(pass, arena_format(pass->arena, ENTRIES SUM "{ %s }", many)), "too many subscripts");
}

static void an_array_of_each_iteration_is_refused(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, float *x) { for (long i = 0; i < n; i++) { float a[40][40];"
                        " for (long j = 0; j < 40; j++) for (long k = 0; k < 40; k++) a[j][k] = x[k];"
                        " for (long k = 0; k < 40; k++) x[i] += a[k][i % 40]; } }");
    const Symbol *rows = loop_named(pass, region, "i");
    const Stmt *declaration = stmt_find_loop(region->body, rows)->loop.body->block.statements.items[0];
    double reuse = 0;
    assert_refused(pass, mirror_array(pass, region, rows, declaration->declare.symbol, &reuse),
                   "each iteration has its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(only_what_is_read_is_copied_and_a_sum_is_passed_on_once),
        PASS_TEST(a_store_is_passed_on_before_a_read_can_see_it),
        PASS_TEST(no_element_is_read_that_an_empty_sum_leaves_alone),
        PASS_TEST(elements_that_may_not_exist_are_refused),
        PASS_TEST(a_nest_with_nothing_to_gain_is_refused),
        PASS_TEST(an_array_of_each_iteration_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
