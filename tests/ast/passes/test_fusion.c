/* Merging loops, and doing away with temporaries. */
#include "ast/passes/transform.h"
#include "tests/support/rewriting.h"

static const Region *with_temporary(Pass *pass, const char *body)
{
    return region_of(
        pass,
        arena_format(
            pass->arena,
            "#include <stdlib.h>\nvoid f(long n, float *x, float *y) { float *t = malloc(8 * n); %s free(t); }", body));
}

static const Region *fuse(Pass *pass, const char *body)
{
    const Region *region = with_temporary(pass, body);
    return fuse_loops(pass, region, loop_named(pass, region, "i"), loop_named(pass, region, "j"));
}

static const Region *on_temporary(Pass *pass, SymbolPass transform, const char *body)
{
    const Region *region = with_temporary(pass, body);
    return transform(pass, region, array_named(region, "t"));
}

static void loops_of_equal_length_merge(void **state)
{
    Pass *pass = *state;
    assert_region(
        pass,
        fuse(pass, "for (long i = 0; i < n; i++) x[i] = y[i]; for (long j = 1; j <= n; j++) y[j - 1] = x[j - 1] + 1;"),
        "for (long i = 0; i < n; i++) { x[i] = y[i]; y[i] = x[i] + 1.0f; }");
}

static void statements_between_them_move_aside(void **state)
{
    Pass *pass = *state;
    assert_region(
        pass,
        fuse(pass, "for (long i = 0; i < n; i++) x[i] = 1; y[0] = 2; t[0] = x[0]; for (long j = 0; j < n; j++) y[j] += "
                   "1; y[0] = t[0];"),
        "y[0] = 2.0f; for (long i = 0; i < n; i++) { x[i] = 1.0f; y[i] = y[i] + 1.0f; } t[0] = x[0]; y[0] = t[0];");
}

static void merging_never_changes_the_order_of_accesses(void **state)
{
    Pass *pass = *state;
    assert_refused(pass,
                   fuse(pass, "for (long i = 0; i < n; i++) x[i] = 1; for (long j = 0; j < n; j++) y[j] = x[j + 1];"),
                   "`x[i]` is written here and read as `x[i + 1]`, and the order would change");
    assert_refused(pass, fuse(pass, "for (long i = 0; i < n; i++) y[i] = x[0]; for (long j = 0; j < n; j++) x[j] = 0;"),
                   "the order would change");
    assert_refused(
        pass, fuse(pass, "float s = 0; for (long i = 0; i < n; i++) s += x[i]; for (long j = 0; j < n; j++) y[j] = s;"),
        "`s` is set here");
    assert_refused(
        pass,
        fuse(pass, "for (long i = 0; i < n; i++) x[i] = 1; float s = x[0]; for (long j = 0; j < n; j++) y[j] = s;"),
        "must stay between them");
    assert_refused(pass, fuse(pass, "for (long i = 0; i < n; i++) x[i] = 1; for (long j = 1; j < n; j++) y[j] = 1;"),
                   "a different number of times");
}

static void a_temporary_is_computed_where_it_is_read(void **state)
{
    Pass *pass = *state;
    const Region *region = on_temporary(pass, inline_temporary,
                                        "for (long i = 0; i <= n; i++) { float v = x[i]; t[i] = v * v; }"
                                        "for (long j = 0; j < n; j++) y[j] = t[j + 1] - t[j];");
    assert_region(pass, region, "for (long j = 0; j < n; j++) { y[j] = x[j + 1] * x[j + 1] - x[j] * x[j]; }");
    assert_int_equal(region->scratch.count, 0);
}

static void a_temporary_that_holds_old_values_is_not(void **state)
{
    Pass *pass = *state;
    assert_refused(
        pass,
        on_temporary(pass, inline_temporary,
                     "for (long i = 0; i < n; i++) t[i] = x[i]; for (long j = 0; j < n; j++) x[j] = t[n - 1 - j];"),
        "computed from `x`, which changes");
    assert_refused(
        pass,
        on_temporary(pass, inline_temporary,
                     "for (long i = 0; i < n; i++) t[i] = x[i]; t[0] = 0; for (long j = 0; j < n; j++) y[j] = t[j];"),
        "written twice");
    assert_refused(
        pass,
        on_temporary(
            pass, inline_temporary,
            "for (long i = 0; i < n; i++) if (x[i] > 0) t[i] = x[i]; for (long j = 0; j < n; j++) y[j] = t[j];"),
        "was not filled");
    assert_refused(
        pass,
        on_temporary(
            pass, inline_temporary,
            "float s = 0; for (long i = 0; i < n; i++) t[i] = s += x[i]; for (long j = 0; j < n; j++) y[j] = t[j];"),
        "which changes");
}

static void a_temporary_that_lives_for_one_iteration_is_a_variable(void **state)
{
    Pass *pass = *state;
    assert_region(pass,
                  on_temporary(pass, contract_temporary,
                               "for (long i = 0; i < n; i++) { t[i] = x[i]; x[i] = y[i]; y[i] = t[i]; }"),
                  "for (long i = 0; i < n; i++) { float t = x[i]; x[i] = y[i]; y[i] = t; }");
    assert_refused(
        pass, on_temporary(pass, contract_temporary, "for (long i = 0; i < n; i++) { t[i] = x[i]; y[i] = t[i / 2]; }"),
        "from another iteration");
}

static void a_long_formula_is_not_copied_to_many_reads(void **state)
{
    Pass *pass = *state;
    const char *formula = "x[i]", *reads = "t[j]";
    for (int k = 0; k < 30; k++) {
        formula = arena_format(pass->arena, "%s * x[i]", formula);
        reads = arena_format(pass->arena, "%s + t[j]", reads);
    }
    const char *body = arena_format(
        pass->arena, "for (long i = 0; i < n; i++) t[i] = %s; for (long j = 0; j < n; j++) y[j] = %s;", formula, reads);
    assert_refused(pass, on_temporary(pass, inline_temporary, body), "its formula is too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(loops_of_equal_length_merge),
        PASS_TEST(a_long_formula_is_not_copied_to_many_reads),
        PASS_TEST(statements_between_them_move_aside),
        PASS_TEST(merging_never_changes_the_order_of_accesses),
        PASS_TEST(a_temporary_is_computed_where_it_is_read),
        PASS_TEST(a_temporary_that_holds_old_values_is_not),
        PASS_TEST(a_temporary_that_lives_for_one_iteration_is_a_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
