/* Which loops may run before their subscripts are inspected. tests/backends/openmp/inputs/drafts.c runs one. */
#include "ast/passes/outlining.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

#include <string.h>

#define ROWS "for (int i = 0; i < n; i++) { float s = 0; "
#define ENTRIES "for (int j = start[i]; j < start[i + 1]; j++) "
#define SUM ENTRIES "s += x[column[j]]; "

static const Region *sparse(Pass *pass, const char *body)
{
    return region_of(pass, arena_format(pass->arena,
                                        "void f(int n, const int *start, const int *column, const float *x,"
                                        " const int *k, float *y, float *z) { %s }",
                                        body));
}

static const Region *drafted(Pass *pass, const Region *region)
{
    return draft_results(pass, region, loop_named(pass, region, "i"), 64);
}

static const char *prelude_of(Pass *pass, const Region *original, const Region *scheduled, bool on_copies)
{
    const Outline *outline = outline_region(pass, original, scheduled, "f", on_copies);
    assert_non_null(outline);
    return stmt_text(pass->arena, stmt_block(pass->arena, outline->region->prelude));
}

static void the_gathered_array_alone_is_inspected_late(void **state)
{
    Pass *pass = *state;
    const Region *region = sparse(pass, ROWS SUM "y[i] = s > 0 ? s : 0; }"), *draft = drafted(pass, region);
    assert_text_has(prelude_of(pass, region, region, false), "x_first");
    const char *prelude = prelude_of(pass, region, draft, false);
    assert_text_has(prelude, "column_first");
    assert_null(strstr(prelude, "x_first"));

    /* A device must know what to copy. */
    assert_text_has(prelude_of(pass, region, draft, true), "x_first");
}

static void the_results_are_copied_out_last(void **state)
{
    Pass *pass = *state;
    const Region *region = sparse(pass, ROWS SUM "y[i + 2] += s; }"), *draft = drafted(pass, region);
    const Expr *kept = NULL;
    const char *text = stmt_text(pass->arena, lower_draft(pass, draft, plan_draft(pass, region, draft), &kept)->body);
    const char *in = strstr(text, "y_draft[i] = y[i + 2];"), *notes = strstr(text, "x_last = max("),
               *out = strstr(text, "y[i + 2] = y_draft[i];");
    assert_true(in && notes && out && in < notes && notes < out);
    assert_ptr_equal(strstr(text, "y[i + 2] ="), out);
}

static void a_later_pass_may_cancel_it(void **state)
{
    Pass *pass = *state;
    const Region *region = sparse(pass, ROWS SUM "y[i] = s; }"), *draft = drafted(pass, region);
    Region *with_more = region_copy(pass, draft);
    StmtList statements = {0};
    stmts_splice(pass->arena, &statements, draft->body);
    const Expr *first = expr_element_at(pass->arena, array_named(region, "y"), expr_index(pass->arena, 0));
    PUSH(pass->arena, statements, stmt_assign(pass->arena, region->location, first, first));
    with_more->body = stmt_block(pass->arena, statements);
    assert_text_has(prelude_of(pass, region, with_more, false), "x_first");
}

static void stale_numbers_must_steer_nothing(void **state)
{
    Pass *pass = *state;
    static const char *const STEERED[] = {
        ROWS SUM "y[i] = s > 0 ? z[i] : 0; }",
        ROWS SUM "y[i] = s > 0 && z[i] > 0; }",
        ROWS SUM "y[i] = z[(int)s & 3]; }",
        ROWS SUM "y[i] = s; y[i] = z[(int)y[i] & 3]; }",
        ROWS SUM "y[i] = 0; if (s > 0) y[i] = z[i]; }",
        ROWS SUM "y[i] = 0; for (int t = 0; t < (int)s; t++) y[i] += 1; }",
        ROWS ENTRIES "s += n / k[column[j]]; y[i] = s; }",
    };
    for (int k = 0; k < COUNT_OF(STEERED); k++)
        assert_refused(pass, drafted(pass, sparse(pass, STEERED[k])), "gathers numbers that it only computes with");
    assert_non_null(drafted(pass, sparse(pass, ROWS ENTRIES "s += k[column[j]] / 2; y[i] = s; }")));
}

static void each_iteration_must_store_its_own_element(void **state)
{
    Pass *pass = *state;
    static const char *const STORES[] = {
        ROWS SUM "y[2 * i] = s; }", ROWS SUM "if (k[i]) y[i] = s; }", ROWS SUM "y[i + 1] = y[i] + s; }",
        ROWS SUM "y[k[i]] = s; }",  ROWS SUM "y[i] = s; } y[n] = 0;", ROWS ENTRIES "y[j] = x[column[j]]; }",
    };
    for (int k = 0; k < COUNT_OF(STORES); k++)
        assert_refused(pass, drafted(pass, sparse(pass, STORES[k])), "must store the next element of `y`");
}

static void other_shapes_are_refused(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, drafted(pass, sparse(pass, ROWS "y[i] = x[column[i]]; }")), "no loop inside it gathers");
    assert_refused(pass, drafted(pass, sparse(pass, ROWS SUM "y[i] = s + x[0]; } float t = x[column[0]]; z[0] = t;")),
                   "the next element of `z`");
    assert_refused(pass, drafted(pass, sparse(pass, "for (int t = 0; t < n; t++) " ROWS SUM "y[i] += s; }")),
                   "it must be outermost");
    const Region *region = sparse(pass, ROWS SUM "y[i] = s; }");
    assert_refused(pass, draft_results(pass, region, loop_named(pass, region, "i"), 0), "a tile has from 1 to");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_gathered_array_alone_is_inspected_late),
        PASS_TEST(the_results_are_copied_out_last),
        PASS_TEST(a_later_pass_may_cancel_it),
        PASS_TEST(stale_numbers_must_steer_nothing),
        PASS_TEST(each_iteration_must_store_its_own_element),
        PASS_TEST(other_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
