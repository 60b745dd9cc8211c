/* Which loops carry dependences, and which arrays may be the same. */
#include "ast/analysis/dependence.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

static const char *carried_by(Pass *pass, const char *body)
{
    const Region *region = loop_around(pass, body);
    return carried_dependence(pass->analyzer, region, stmt_find_loop(region->body, loop_named(pass, region, "i")),
                              (SymbolList){0})
        .description;
}

static bool in_place(Pass *pass, const char *body)
{
    const Region *region = loop_around(pass, body);
    return works_in_place(pass->analyzer, region, array_named(region, "y"), array_named(region, "x"));
}

static void iterations_that_touch_different_elements_are_independent(void **state)
{
    Pass *pass = *state;
    assert_null(carried_by(pass, "x[i] += y[i + 1];"));
    assert_null(carried_by(pass, "x[2 * i] = x[2 * i + 1];"));
    assert_null(carried_by(pass, "x[i + n] = x[i];"));
    assert_null(carried_by(pass, "if (i % 2) x[i] = x[i - 1];"));
    assert_null(carried_by(pass, "for (long j = 0; j < n; j++) x[i * n + j] += y[j * n + i];"));
    assert_null(carried_by(pass, "float t[2]; t[0] = y[i]; x[i] = t[0];"));
}

static void a_dependence_names_both_accesses(void **state)
{
    Pass *pass = *state;
    assert_text(carried_by(pass, "x[i + 1] = x[i];"), "`x[i + 1]` is written here and read as `x[i]`");
    assert_text(carried_by(pass, "x[i] = x[i + 1];"), "`x[i]` is written here and read as `x[i + 1]`");
    assert_text(carried_by(pass, "x[i / 2] = y[i];"), "`x[i / 2]` is written here and again as `x[i / 2]`");
    assert_text(carried_by(pass, "s += y[i]; x[i] = s;"), "`s` is set here and used");
}

static void what_is_not_affine_may_touch_anything(void **state)
{
    Pass *pass = *state;
    assert_non_null(carried_by(pass, "x[k[i]] = y[i];"));
    assert_non_null(carried_by(pass, "x[i * i] = y[i];"));
    assert_non_null(carried_by(pass, "if (y[i] > 0) x[i] = x[i - 1];"));
}

static void an_output_may_be_the_input_if_nothing_reads_what_was_overwritten(void **state)
{
    Pass *pass = *state;
    assert_true(in_place(pass, "x[i] = 2 * y[i];"));
    assert_true(in_place(pass, "x[i] = y[i + 1];"));
    assert_false(in_place(pass, "x[i + 1] = y[i];"));
    assert_false(in_place(pass, "x[i] = 0; x[i] += y[i];"));
}

static void too_many_subscripts_count_as_a_dependence(void **state)
{
    Pass *pass = *state;
    const char *body = "";
    for (int k = 0; k < 70; k++)
        body = arena_format(pass->arena, "%s x[70 * i + %d] = y[70 * i + %d];", body, k, k);
    assert_text_has(carried_by(pass, body), "`x` has too many subscripts to compare");
    assert_false(in_place(pass, body));
}

static bool tiles_meet(Pass *pass, const char *tile)
{
    const Region *region = region_of(
        pass, arena_format(pass->arena, "void f(long n, float *x) { for (long i = 0; i < n; i += 8) { %s } }", tile));
    return carried_dependence(pass->analyzer, region, stmt_find_loop(region->body, loop_named(pass, region, "i")),
                              (SymbolList){0})
        .symbol;
}

static void tiles_are_apart_unless_one_reaches_into_the_next(void **state)
{
    Pass *pass = *state;
    assert_false(tiles_meet(pass, "for (long j = i; j < i + 8; j++) x[j] += 1;"));
    assert_true(tiles_meet(pass, "for (long j = i; j < i + 9; j++) x[j] += 1;"));
    assert_true(tiles_meet(pass, "for (long j = i; j < i + 8; j++) x[j] += x[j - 1];"));
    assert_true(tiles_meet(pass, "for (long j = i; j < i + 8; j++) x[j] += x[j + 1];"));
    assert_false(tiles_meet(
        pass, "for (long j = i; j < i + 8; j += 3) if (j + 3 <= i + 8) for (long l = j; l < j + 3; l++) x[l] += 1;"));
    assert_true(tiles_meet(
        pass, "for (long j = i; j < i + 8; j += 3) if (j + 3 <= i + 9) for (long l = j; l < j + 3; l++) x[l] += 1;"));
    assert_true(tiles_meet(pass, "for (long j = 0; j < 9; j++) x[i + j] += 1;"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(iterations_that_touch_different_elements_are_independent),
        PASS_TEST(a_dependence_names_both_accesses),
        PASS_TEST(what_is_not_affine_may_touch_anything),
        PASS_TEST(an_output_may_be_the_input_if_nothing_reads_what_was_overwritten),
        PASS_TEST(too_many_subscripts_count_as_a_dependence),
        PASS_TEST(tiles_are_apart_unless_one_reaches_into_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
