#include "ast/passes/padding.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static const Region *padded(Pass *pass, const char *body, const char *label, int group)
{
    const Region *region = loop_around(pass, body);
    Symbol *last = symbol_iterator(pass->arena, "last");
    last->label = "last";
    return pad_reduction(pass, region, loop_named(pass, region, label), group, last);
}

static void the_last_group_repeats_the_last_iteration_and_drops_its_terms(void **state)
{
    Pass *pass = *state;
    assert_region(pass, padded(pass, "s -= y[i];", "i", 4),
                  "if (0 < n) { long i_from = 4 * ((n - 1) >> 2); long i_final = (n - 1) & 3;"
                  " for (long i = 0; i < 4 * ((n - 1) >> 2); i++) { s = s - y[i]; }"
                  " for (long last = 0; last < 4; last++) { float s_term = -0.0f;"
                  " s_term = s_term - y[i_from + min(last, i_final)];"
                  " s = s + ((int)last <= (int)i_final ? s_term : -0.0f); } }");
    const Region *region = padded(pass, "for (long j = k[i]; j < k[i + 1]; j += 3) x[i] *= y[j];", "j", 2);
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body), "x_term * y[j_from + 3 * min(last, j_final)];");
}

static void only_totals_can_be_padded(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, padded(pass, "s += y[i]; x[i] += 1;", "i", 4), "it writes `x`, which is not one total");
    assert_refused(pass, padded(pass, "x[k[i]] += 1;", "i", 4), "it writes `x`, which is not one total");
    assert_refused(pass, padded(pass, "s = 2 * s + y[i];", "i", 4), "not just to accumulate");
    assert_refused(pass, padded(pass, "s += y[i];", "i", 3), "a power of two");
    assert_refused(pass, padded(pass, "for (int j = 0; j < 99; j++) { if (k[j]) break; s += y[j]; }", "j", 4),
                   "its data end it");
    pass->exact = true;
    assert_refused(pass, padded(pass, "s += y[i];", "i", 4), "accumulate `s` in parts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_last_group_repeats_the_last_iteration_and_drops_its_terms),
        PASS_TEST(only_totals_can_be_padded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
