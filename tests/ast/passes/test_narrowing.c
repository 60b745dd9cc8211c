/* Which loops over bytes and shorts can do without ints. */
#include "ast/analysis/small_integers.h"
#include "ast/passes/narrowing.h"
#include "ast/print.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

static const Stmt *loop_of(Pass *pass, const char *body)
{
    const Region *region =
        region_of(pass, arena_format(pass->arena,
                                     "int f(int n, int t, const unsigned char *a, const signed char *s, const short *h,"
                                     " const unsigned char *table, unsigned char *y, int *k) {"
                                     " int sum = 0; for (int i = 0; i < n; i++) { %s } return sum; }",
                                     body));
    return stmt_find_loop(region->body, loop_named(pass, region, "i"));
}

static void the_type_holds_every_value_on_the_way(void **state)
{
    Pass *pass = *state;
    static const struct {
        const char *body;
        Scalar scalar;
    } CASES[] = {
        {"y[i] = a[i] > 100 ? 255 : 0;", TYPE_U8},
        {"y[i] = a[i] > 256;", TYPE_I16},
        {"y[i] = s[i] < 0 ? 0 : s[i];", TYPE_I8},
        {"y[i] = -s[i] > 5;", TYPE_I16},
        {"y[i] = a[i] >> 1;", TYPE_I16},
        {"y[i] = a[i] * 128 / 200;", TYPE_I16},
        {"y[i] = a[i] * 129 / 200;", TYPE_U16},
        {"y[i] = a[i] * 257 >> 8;", TYPE_U16},
        {"y[i] = a[i] * 258 >> 8;", TYPE_I32},
        {"y[i] = (a[i] * 129 - a[i + 1]) >> 8;", TYPE_I32},
        {"y[i] = h[i] >> 15;", TYPE_I16},
        {"y[i] = h[i] >> 16;", TYPE_I32},
        {"y[i] = (h[i] + 1) >> 8;", TYPE_I32},
        {"int v = a[i] * 200; if (s[i]) v = 1; y[i] = v * 2 >> 9;", TYPE_I32},
        {"int v = 1; if (s[i]) v = a[i] * 200; y[i] = v * 2 >> 9;", TYPE_I32},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++)
        if (narrowest_int(pass->arena, loop_of(pass, CASES[k].body)) != CASES[k].scalar)
            fail_msg("%s", CASES[k].body);
}

static void any_other_wide_value_leaves_the_loop_alone(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {"y[i] = a[i] > t;",    "y[i] = a[i] + i;",
                                         "k[i] = a[i];",        "sum += a[i];",
                                         "y[i] = a[i] * 0.5F;", "y[i] = a[i] / s[i];",
                                         "y[i] = s[i] & a[i];", "for (int j = 0; j < t; j++) y[i] += a[j];"};
    for (int k = 0; k < COUNT_OF(BODIES); k++) {
        const Stmt *loop = loop_of(pass, BODIES[k]);
        assert_ptr_equal(narrowed_loop(pass->arena, loop), loop);
    }
}

static void variables_narrow_and_subscripts_do_not(void **state)
{
    Pass *pass = *state;
    const Stmt *loop = loop_of(pass, "int v = a[i]; if (s[i] > 0) v = v + s[i]; y[i] = table[300 * v + t];");
    const char *text = stmt_text(pass->arena, narrowed_loop(pass->arena, loop));
    assert_text_has(text, "short v = (short)a[i];");
    assert_text_has(text, "(int)v");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_type_holds_every_value_on_the_way),
        PASS_TEST(any_other_wide_value_leaves_the_loop_alone),
        PASS_TEST(variables_narrow_and_subscripts_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
