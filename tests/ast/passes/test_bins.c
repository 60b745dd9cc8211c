#include "ast/passes/bins.h"
#include "ast/passes/keys.h"
#include "ast/passes/transform.h"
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

static const Region *with_own_bins(Pass *pass, const char *around)
{
    const Region *region =
        region_of(pass, arena_format(pass->arena,
                                     "void f(long n, const int *k, int *out) { %s { int own[40] = {0};"
                                     " for (long i = 0; i < n; i++) own[k[i]]++; out[0] += own[n & 31]; } }",
                                     around));
    Symbol *tiles = symbol_iterator(pass->arena, "tile");
    tiles->label = "i.tiles";
    region = copy_bins(pass, region, loop_named(pass, region, "i"), 1000, 2, tiles);
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body), "int own_sets[2][40];");
    return spread_loop(pass, reassociate_across(pass, region, tiles), tiles, SPREAD_THREADS, 1, 0);
}

static void local_bins_are_opened_to_threads_unless_a_loop_owns_them(void **state)
{
    Pass *pass = *state;
    assert_non_null(with_own_bins(pass, ""));
    assert_refused(pass, with_own_bins(pass, "for (long j = 0; j < n; j++)"), "the local array `own`");
}

static const Region *keys_ahead(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Symbol *computing = NULL;
    return stage_keys(pass, region, iterator, 64, &computing);
}

static void keys_are_computed_a_tile_ahead(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, keys_ahead, "int b = y[i] * t; x[b] += 1;"),
                  "for (long i_tiles = 0; i_tiles < n; i_tiles += 64) { int b_ahead[64];"
                  " for (long i_keys = i_tiles; i_keys < min(i_tiles + 64, n); i_keys++) {"
                  " int b = (int)(y[i_keys] * t); b_ahead[i_keys - i_tiles] = b; }"
                  " for (long i = i_tiles; i < min(i_tiles + 64, n); i++) {"
                  " int b = b_ahead[i - i_tiles]; x[(long)b] = x[(long)b] + 1.0f; } }");
    const Region *region = apply_to_loop(pass, keys_ahead, "x[(int)(y[i] * t)] += 1;");
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, region->body), "int key = (int)(y[i_keys] * t);");
}

static void no_key_runs_ahead_of_what_it_needs(void **state)
{
    static const char *const BODIES[] = {"int b = x[i]; x[b] += 1;",
                                         "x[(int)x[i]] += 1;",
                                         "int b = y[i] * s; x[b] += 1; s += 1;",
                                         "if (k[i]) x[(int)y[i]] += 1;",
                                         "x[k[i] ? (int)y[i] : 0] += 1;",
                                         "x[k[i]] += 1;"};
    Pass *pass = *state;
    for (int k = 0; k < COUNT_OF(BODIES); k++)
        assert_refused(pass, apply_to_loop(pass, keys_ahead, BODIES[k]), "from nothing that it writes");
    const Region *region =
        loop_around(pass, "for (int j = 0; j < 99; j++) { int b = y[j]; if (b < 0) break; x[b]++; }");
    assert_refused(pass, keys_ahead(pass, region, loop_named(pass, region, "j")), "its data end it");
    const Symbol *computing = NULL;
    assert_refused(pass, stage_keys(pass, region, loop_named(pass, region, "i"), 0, &computing), "a tile has 1 to");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(iterations_take_the_sets_in_turn),
        PASS_TEST(in_a_nest_the_innermost_loop_takes_turns),
        PASS_TEST(a_test_of_the_key_bounds_the_bins),
        PASS_TEST(bins_must_be_few_and_only_accumulate),
        PASS_TEST(local_bins_are_opened_to_threads_unless_a_loop_owns_them),
        PASS_TEST(keys_are_computed_a_tile_ahead),
        PASS_TEST(no_key_runs_ahead_of_what_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
