/* What import and normalization make of pointers and sizes that lie in memory. */
#include "ast/analysis/dependence.h"
#include "ast/passes/outlining.h"
#include "ast/print.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"
#include "tests/support/snippet.h"

#define MATRIX "typedef struct { long rows, cols; float *data; } M;"
#define NEST "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) "

static const char *prelude_text(Pass *pass, const Region *region)
{
    return stmt_text(pass->arena, stmt_block(pass->arena, region->prelude));
}

static bool is_parallel(Pass *pass, const Region *region, const char *label)
{
    const Stmt *loop = stmt_find_loop(region->body, loop_named(pass, region, label));
    return !carried_dependence(pass->analyzer, region, loop, (SymbolList){0}).symbol;
}

static void a_struct_gives_a_plain_array_with_dimensions(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, MATRIX "void f(M *a) { for (long i = 0; i < a->rows; i++)"
                               " for (long j = 0; j < a->cols; j++) a->data[i * a->cols + j] = 1; }");
    assert_text_has(stmt_text(pass->arena, region->body), "a_data[i][j] = 1.0f;");
    assert_null(array_named(region, "a_data")->table);
    assert_int_equal(region->assumptions.count, 0);
}

static void a_struct_is_read_only_if_the_loop_runs(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, MATRIX "void f(long n, M *a) { for (long i = 0; i < n; i++) a->data[i] = 1; }");
    assert_text_has(prelude_text(pass, region), "n >= 1");
    assert_text_has(prelude_text(pass, region), "readable > 0 ? a_pointers[2] : 0");
}

static void a_struct_that_the_data_may_spare_is_not_read_early(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, MATRIX "void f(long n, const float *x, M *a) {"
                                                  " for (long i = 0; i < n; i++) if (x[i] > 0) a->data[i] = 1; }");
    assert_int_equal(region->prelude.count, 0);
    assert_non_null(array_named(region, "a_data")->table);
}

static void a_struct_by_value_reaches_a_helper(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, MATRIX "static float get(M m, long i, long j) { return m.data[i * m.cols + j]; }"
                               "void f(long n, long m, M a, float *y) {" NEST "y[i] += get(a, i, j); }");
    assert_text_has(stmt_text(pass->arena, region->body), "a_data[i][j]");
}

static void global_counters_are_stored_after_their_loops(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "long i, j; void f(long n, long m, void *a) {"
                        " for (i = 0; i < n; i++) for (j = 0; j < m; j++) ((int *)a)[i * m + j] = 1; }");
    assert_true(is_parallel(pass, region, "i"));
    assert_text_has(stmt_text(pass->arena, region->body), "j[0] = j_2;");
    assert_int_equal(outline_region(pass, region, region, "f", false)->guards.count, 3);
}

static void rows_are_dimensions(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, long m, float **a) { for (long i = 0; i < n; i++) {"
                        " float *row = a[i + 1]; for (long j = 0; j < m; j++) *row++ += a[i][j]; } }");
    assert_false(is_parallel(pass, region, "i"));
    assert_true(is_parallel(pass, region, "j"));
}

static void an_inspection_visits_only_the_ends_of_a_row(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "void f(long n, long m, float **a) {" NEST "if (a[i][j] < 0) a[i][j] = 0; }");
    const Outline *outline = outline_region(pass, region, region, "f", false);
    StmtList loops = stmt_loops(pass->arena, stmt_block(pass->arena, outline->region->prelude));
    assert_int_equal(loops.count, 2);
    assert_true(expr_is_integer(loops.items[1]->loop.upper, 2));
}

static void rows_that_the_output_chooses_are_refused(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long n, long m, float **a, float **b) {" NEST
                                           "{ a[i][j] += 1; if (a[i][j] > 0) b[i][j] = 0; } }");
    assert_refused(pass, outline_region(pass, region, region, "f", false), "how much of `b` is used");
}

static void loops_that_change_pointers_are_left_alone(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {"a[i] = a[0];",
                                         "a[i]++;",
                                         "*s->data++ = 0;",
                                         "s[i] = s[0];",
                                         "__builtin_memset(a + i, 0, sizeof *a);",
                                         "__builtin_memcpy(s + i, s, sizeof *s);",
                                         "{ M t = s[i]; t.data = a[0]; t.data[0] = 1; }",
                                         "{ M t = s[0]; s[0].rows = i; t.data[t.rows] = 1; }",
                                         "(i % 2 ? a[0] : s->data)[i] = 1;",
                                         "a[0][i] = a[1] == a[2];"};
    for (int k = 0; k < COUNT_OF(BODIES); k++) {
        const char *source = arena_format(
            pass->arena, MATRIX "void f(long n, float **a, M *s) { for (long i = 0; i < n; i++) %s }", BODIES[k]);
        if (import_snippet(pass->arena, source)->regions.count)
            fail_msg("`%s` is modelled", BODIES[k]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_struct_gives_a_plain_array_with_dimensions),
        PASS_TEST(a_struct_is_read_only_if_the_loop_runs),
        PASS_TEST(a_struct_that_the_data_may_spare_is_not_read_early),
        PASS_TEST(a_struct_by_value_reaches_a_helper),
        PASS_TEST(global_counters_are_stored_after_their_loops),
        PASS_TEST(rows_are_dimensions),
        PASS_TEST(an_inspection_visits_only_the_ends_of_a_row),
        PASS_TEST(rows_that_the_output_chooses_are_refused),
        PASS_TEST(loops_that_change_pointers_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
