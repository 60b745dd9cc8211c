#include "ast/passes/bins.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static const Region *in_sets(Pass *pass, const char *body, int copies)
{
    const Region *region = loop_around(pass, body);
    Symbol *tiles = symbol_iterator(pass->arena, "tile");
    tiles->label = "i.tiles";
    return copy_bins(pass, region, loop_named(pass, region, "i"), 1000, copies, tiles);
}

static const char *text_in_sets(Pass *pass, const char *body)
{
    const Region *region = in_sets(pass, body, 2);
    assert_non_null(region);
    return stmt_text(pass->arena, region->body);
}

static void iterations_take_the_sets_in_turn(void **state)
{
    const char *text = text_in_sets(*state, "x[(k[i] & 7) + 2L] += y[i];");
    assert_text_has(text, "float x_sets[2][8];");
    assert_text_has(text, "x_sets[0][bin] = -0.0f; x_sets[1][bin] = -0.0f;");
    assert_text_has(text, "x_sets[1][(long)(k[i + 1] & 7)] = x_sets[1][(long)(k[i + 1] & 7)] + y[i + 1];");
    assert_text_has(text, "float total = x_sets[0][bin] + x_sets[1][bin];"
                          " if (total != -0.0f) { x[bin + 2] = x[bin + 2] + total; }");
}

static void in_a_nest_the_innermost_loop_takes_turns(void **state)
{
    const char *text = text_in_sets(*state, "for (long j = 0; j < n; j++) x[k[j] & 7] += y[i];");
    assert_text_has(text, "for (long i = tile; i < min(tile + 1000, n); i++)");
    assert_text_has(text, "x_sets[1][(long)(k[j + 1] & 7)] + y[i];");
}

static void a_test_of_the_key_bounds_the_bins(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_in_sets(pass, "if (k[i] >= 0 && k[i] < 10) x[k[i]] += 1;"), "float x_sets[2][10];");
    assert_text_has(text_in_sets(pass, "int b = y[i]; if (b <= 2 || 9 < b) continue; x[b] += 1;"), "x_sets[2][7];");
    assert_refused(pass, in_sets(pass, "if (k[i] >= 0 || k[i] < 10) x[k[i]] += 1;", 2), "constant ends");
    assert_refused(pass, in_sets(pass, "if (k[i] >= 0 && k[i] < 10) x[k[i + 1]] += 1;", 2), "constant ends");
    assert_refused(pass, in_sets(pass, "if (k[i] >= 0 && (short)k[i] < 10) x[k[i]] += 1;", 2), "constant ends");
    assert_refused(pass, in_sets(pass, "unsigned b = k[i]; if (b < -1ul) x[b + 3L] += 1;", 2), "constant ends");
}

static void bins_must_be_few_and_only_accumulate(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, in_sets(pass, "x[k[i]] += 1;", 2), "not one range with constant ends");
    assert_refused(pass, in_sets(pass, "x[k[i] & 65535] += 1;", 2), "would pass 32768 bytes");
    assert_refused(pass, in_sets(pass, "s += y[i];", 2), "it has none");
    assert_refused(pass, in_sets(pass, "x[k[i] & 7] += x[0];", 2), "not just to accumulate");
    assert_refused(pass, in_sets(pass, "x[k[i] & 7] += 1;", 17), "1 to 16 sets");
    pass->exact = true;
    assert_refused(pass, in_sets(pass, "x[k[i] & 7] += 1;", 2), "accumulate `x` in parts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(iterations_take_the_sets_in_turn),
        PASS_TEST(in_a_nest_the_innermost_loop_takes_turns),
        PASS_TEST(a_test_of_the_key_bounds_the_bins),
        PASS_TEST(bins_must_be_few_and_only_accumulate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
