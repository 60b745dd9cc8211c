/* On the CPU, an inspection takes both branches of a condition that it cannot know. */
#include "ast/passes/outlining.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

#include <string.h>

static const Outline *after_counting(Pass *pass, const char *last, bool on_copies)
{
    const Region *region = region_of(
        pass, arena_format(pass->arena,
                           "void f(int n, int m, long far, const int *key, const int *place, int *count, float *sum) {"
                           " for (int i = 0; i < n; i++) { count[key[i]]++; sum[key[i]] += 2; }"
                           " for (int c = 0; c < m; c++) %s }",
                           last));
    return outline_region(pass, region, region, "f", on_copies);
}

static void the_bounds_take_in_what_a_stored_value_may_lead_to(void **state)
{
    Pass *pass = *state;
    const Outline *outline = after_counting(pass, "if (count[c]) sum[c + 5] /= (float)count[c];", false);
    assert_non_null(outline);
    const char *prelude = stmt_text(pass->arena, stmt_block(pass->arena, outline->region->prelude));
    assert_text_has(prelude, "sum_last = max((long)m + 4, sum_last);");
    assert_null(strstr(prelude, "count["));
    Text guards = {.arena = pass->arena};
    FOR_EACH (guard, outline->guards)
        text_add(&guards, "%s;", expr_text(pass->arena, *guard));
    assert_text_has(text_string(&guards), "> -4194304;");
    assert_text_has(text_string(&guards), "< 4194304;");
}

static void a_device_must_copy_no_more_than_exists(void **state)
{
    Pass *pass = *state;
    assert_null(after_counting(pass, "if (count[c]) sum[c + 5] /= (float)count[c];", true));
    assert_text_has(pass->refusal.message, "that depends on `count[c]`");
}

static void a_branch_that_reads_or_may_overflow_is_not_taken(void **state)
{
    Pass *pass = *state;
    const char *const lasts[] = {"if (count[c]) sum[place[c]] = 0;",
                                 "if (count[c]) sum[n / c] = 0;",
                                 "if (count[c]) sum[(c - 2) * far] = 0;",
                                 "if (count[c]) sum[(long)c * n * m] = 0;",
                                 "{ int j; if (n > 9) j = 1; if (count[c]) sum[j] = 0; }",
                                 "if (count[c]) for (int k = 0; k < n; k++) sum[(long)k * k] = 0;"};
    for (int k = 0; k < COUNT_OF(lasts); k++) {
        assert_null(after_counting(pass, lasts[k], false));
        assert_text_has(pass->refusal.message, "that depends on `count[c]`");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_bounds_take_in_what_a_stored_value_may_lead_to),
        PASS_TEST(a_device_must_copy_no_more_than_exists),
        PASS_TEST(a_branch_that_reads_or_may_overflow_is_not_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
