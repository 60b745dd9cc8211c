#include "ast/analysis/work_formulas.h"
#include "ast/passes/outlining.h"
#include "ast/print.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

#define ROWS "for (long i = 0; i < n; i++) "

static const char *formulas_of(Pass *pass, const char *body)
{
    Arena *arena = pass->arena;
    const Region *region =
        region_of(pass, arena_format(arena, "void f(long n, long m, int *k, float *x, float *y) { %s }", body));
    const Outline *outline = outline_region(pass, region, region, "f", false);
    SymbolList visible = stmt_declared(arena, stmt_block(arena, outline->region->prelude));
    FOR_EACH (symbol, region->outer)
        PUSH(arena, visible, *symbol);
    WorkFormulas work = work_formulas(arena, region->body, outline->original_footprints, visible);
    FOR_EACH (definition, work.definitions)
        assert_false(expr_may_fault((*definition)->declare.value, (ExprList){0}));
    return arena_format(arena, "%s operations = %s; bytes = %s;", stmt_text(arena, stmt_block(arena, work.definitions)),
                        expr_text(arena, work.operations), expr_text(arena, work.bytes));
}

static void the_middle_row_stands_for_a_triangle(void **state)
{
    assert_text_has(formulas_of(*state, ROWS "for (long j = 0; j < i; j++) y[i] += x[j];"),
                    "double i_trips = max((double)n, 0.0); double i_middle = (i_trips - 1.0) * 0.5;"
                    " double j_trips = max(i_middle, 0.0); double j_runs = i_trips * j_trips;");
}

static void a_test_of_data_holds_half_of_the_time(void **state)
{
    assert_text_has(formulas_of(*state, ROWS "if (k[i]) y[i] += 1;"), "operations = 0.5 * i_trips;");
}

static void a_test_of_sizes_is_made(void **state)
{
    assert_text_has(formulas_of(*state, ROWS "if (m > 2) y[i] += 1;"), "branch_runs = i_trips * (m > 2 ? 1.0 : 0.0);");
}

static void sparse_rows_count_their_entries(void **state)
{
    assert_text_has(formulas_of(*state, ROWS "for (long j = k[i]; j < k[i + 1]; j++) y[i] += 2 * x[j];"),
                    "operations = 2.0 * x_span;");
}

static void a_bound_that_could_trap_is_not_evaluated(void **state)
{
    assert_text_has(formulas_of(*state, ROWS "for (long j = 0; j < 100 / m; j++) y[i] += 1;"),
                    "100.0 / max((double)m, 1.0)");
    assert_text_has(formulas_of(*state, ROWS "for (long j = 0; j < k[i]; j++) y[i] += 1;"),
                    "operations = 16.0 * i_trips;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_middle_row_stands_for_a_triangle),
        PASS_TEST(a_test_of_data_holds_half_of_the_time),
        PASS_TEST(a_test_of_sizes_is_made),
        PASS_TEST(sparse_rows_count_their_entries),
        PASS_TEST(a_bound_that_could_trap_is_not_evaluated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
