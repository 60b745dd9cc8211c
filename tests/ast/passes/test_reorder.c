/* Interchange, tiles and staging. */
#include "ast/passes/transform.h"
#include "tests/support/rewriting.h"

static void loops_swap(void **state)
{
    Pass *pass = *state;
    assert_region(
        pass,
        apply_to_loop(pass, interchange_loops, "for (long j = 1; j < n; j++) x[j * n + i] += x[(j - 1) * n + i];"),
        "for (long j = 1; j < n; j++) { for (long i = 0; i < n; i++) { x[j][i] = x[j][i] + x[j - 1][i]; } }");
}

static void but_not_against_a_dependence_or_their_bounds(void **state)
{
    Pass *pass = *state;
    assert_refused(
        pass,
        apply_to_loop(pass, interchange_loops, "for (long j = 1; j < n; j++) x[(i + 1) * n + j - 1] = x[i * n + j];"),
        "the order would change");
    assert_refused(pass, apply_to_loop(pass, interchange_loops, "for (long j = 0; j < i; j++) x[i * n + j] = 0;"),
                   "the bounds of loop `j`");
    assert_refused(pass, apply_to_loop(pass, interchange_loops, "for (long j = 0; j < 64 / n; j++) x[j] = 0;"),
                   "the bounds of loop `j`");
    assert_refused(pass, apply_to_loop(pass, interchange_loops, "x[i] = 0; for (long j = 0; j < n; j++) x[i] += 1;"),
                   "more than one loop");
}

static void a_tile_is_staged_in_the_order_of_the_array(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "for (long j = 0; j < 4; j++) x[4 * i + j] = y[j * n + i];");
    const Symbol *i = loop_named(pass, region, "i"), *copy = NULL;
    assert_refused(pass, stage_array(pass, region, i, array_named(region, "y"), false, &copy),
                   "not one tile of constant size");
    region = split_loop(pass, region, i, 8, symbol_iterator(pass->arena, "tile"));
    assert_refused(pass, stage_array(pass, region, i, array_named(region, "x"), false, &copy), "and not write it");
    assert_region(pass, stage_array(pass, region, i, array_named(region, "y"), false, &copy),
                  "for (long tile = 0; tile < n; tile += 8) { float y_tile[4][8];"
                  "for (long j = 0; j < 4; j++) { for (long i = tile; i < min(tile + 8, n); i++) { y_tile[j][i - tile] "
                  "= y[j][i]; } }"
                  "for (long i = tile; i < min(tile + 8, n); i++) { for (long j = 0; j < 4; j++) { x[i][j] = "
                  "y_tile[j][i - tile]; } } }");
    assert_string_equal(copy->label, "i.y");
}

static void a_scheduled_loop_stays_where_it_is(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "for (long j = 0; j < n; j++) x[i * n + j] = 0;");
    region = use_lanes(pass, region, loop_named(pass, region, "j"), 4, 1);
    assert_refused(pass, interchange_loops(pass, region, loop_named(pass, region, "i")), "already scheduled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(loops_swap),
        PASS_TEST(but_not_against_a_dependence_or_their_bounds),
        PASS_TEST(a_tile_is_staged_in_the_order_of_the_array),
        PASS_TEST(a_scheduled_loop_stays_where_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
