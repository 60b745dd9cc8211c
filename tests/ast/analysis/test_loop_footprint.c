/* What one run of a loop may reach of an array. */
#include "ast/analysis/loop_footprint.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

static void assert_reach(Pass *pass, const char *update, long begin, long length)
{
    const char *source = arena_format(pass->arena,
                                      "void f(int n, float (*x)[10], const unsigned char *k) {"
                                      " for (int i = 0; i < 6; i++) for (int j = 0; j < 7; j++) %s }",
                                      update);
    const Region *region = region_of(pass, source);
    const Footprint *footprint = footprint_of(region_footprints(pass->analyzer, region), array_named(region, "x"));
    LoopFootprint reach =
        loop_footprint(pass->arena, stmt_find_loop(region->body, loop_named(pass, region, "j")), footprint);
    const Expr *row = expr_variable(pass->arena, loop_named(pass, region, "i")), *last = expr_index(pass->arena, 5);
    assert_int_equal(estimate(pass->analyzer, expr_replace(pass->arena, reach.begin, row, last)), begin);
    assert_int_equal(estimate(pass->analyzer, expr_replace(pass->arena, reach.length, row, last)), length);
    assert_true(estimate(pass->analyzer, reach.longest) >= length);
}

static void a_loop_that_stays_in_a_row_reaches_that_row(void **state)
{
    assert_reach(*state, "x[i][j] += k[j];", 50, 7);
}

static void one_that_leaves_it_reaches_the_whole_footprint(void **state)
{
    assert_reach(*state, "x[j][i] += k[j];", 0, 66);
    assert_reach(*state, "{ x[i][j] += k[j]; x[0][j] += 1; }", 0, 57);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_loop_that_stays_in_a_row_reaches_that_row),
        PASS_TEST(one_that_leaves_it_reaches_the_whole_footprint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
