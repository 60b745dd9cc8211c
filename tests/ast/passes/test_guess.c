/* Which loops may count before their keys are inspected. tests/backends/openmp/inputs/guesses.c runs one. */
#include "ast/passes/guess.h"
#include "ast/passes/outlining.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

#include <string.h>

#define KEYS "for (int i = 0; i < n; i++) "
#define CLEAR "for (int b = 0; b < m; b++) count[b] = 0; "

static const Region *counting(Pass *pass, const char *body)
{
    return region_of(pass, arena_format(pass->arena,
                                        "void f(int n, int m, const int *key, const int *other, const float *w,"
                                        " int *count, float *total) { %s }",
                                        body));
}

static const Region *guessed(Pass *pass, const Region *region)
{
    return guess_bins(pass, region, region, loop_named(pass, region, "i"), 64);
}

static const Outline *shortcut_of(Pass *pass, const char *body, bool on_copies)
{
    const Region *region = counting(pass, body), *scheduled = guessed(pass, region);
    assert_non_null(scheduled);
    const Outline *outline = outline_region(pass, region, scheduled, "f", on_copies);
    assert_non_null(outline);
    assert_text_has(stmt_text(pass->arena, stmt_block(pass->arena, outline->region->prelude)), "count_first");
    return outline->shortcut;
}

static void the_shortcut_inspects_nothing_and_stores_last(void **state)
{
    Pass *pass = *state;
    const Outline *shortcut = shortcut_of(pass, CLEAR KEYS "count[key[i]]++; count[0] = -1;", false);
    assert_non_null(shortcut);
    assert_null(strstr(stmt_text(pass->arena, stmt_block(pass->arena, shortcut->region->prelude)), "key["));
    const char *text = stmt_text(pass->arena, shortcut->region->body);
    const char *const order[] = {"key[i]", "if (count_highest <", "count[b] = 0;", "count[bin", "count[0] = -1;"};
    for (int k = 0; k < COUNT_OF(order); k++) {
        assert_text_has(text, order[k]);
        text = strstr(text, order[k]);
    }
}

static void a_device_takes_no_shortcut(void **state)
{
    assert_null(shortcut_of(*state, KEYS "count[key[i]]++;", true));
}

/* The shortcut reads all keys before it stores, and so would seem to allow it. */
static void the_keys_may_not_be_the_bins(void **state)
{
    assert_int_equal(shortcut_of(*state, KEYS "count[key[i]]++;", false)->in_place.count, 0);
}

static void data_that_a_stray_store_could_change_steer_nothing(void **state)
{
    Pass *pass = *state;
    const char *const steered[] = {KEYS "count[other[key[i]]]++;", KEYS "if (other[i]) count[key[i]]++;",
                                   KEYS "count[key[i]] += m / other[i];", KEYS "total[key[i]] += w[other[i]];",
                                   KEYS "for (int j = 0; j < other[i]; j++) count[key[j]]++;"};
    for (int k = 0; k < COUNT_OF(steered); k++)
        assert_refused(pass, guessed(pass, counting(pass, steered[k])), "must decide nothing but bins");
    assert_non_null(guessed(pass, counting(pass, KEYS "{ count[key[i] / 2]++; total[key[i]] += w[i]; }")));
}

static void the_loop_stores_to_bins_alone_and_waits_for_nothing(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, guessed(pass, counting(pass, KEYS "{ count[key[i]]++; total[i] = 1; }")), "stores to `total`");
    assert_refused(pass, guessed(pass, counting(pass, KEYS "count[key[i] & 7]++;")), "stores to `count`");
    assert_refused(pass, guessed(pass, counting(pass, "for (int t = 0; t < m; t++) " KEYS "count[key[i]]++;")),
                   "must be outermost");
    assert_refused(pass,
                   guessed(pass, counting(pass, "for (int b = 0; b < n; b++) total[b] = 2; " KEYS
                                                "count[key[i]] += (int)total[i];")),
                   "must not depend on a statement before it");
    const Region *region = counting(pass, KEYS "count[key[i]]++;");
    assert_refused(pass, guess_bins(pass, region, region, loop_named(pass, region, "i"), 100), "a power of two");
}

/* The two functions are called with the same arguments. */
static void there_is_no_shortcut_once_a_store_has_been_dropped(void **state)
{
    Pass *pass = *state;
    const Region *region = counting(pass, KEYS "count[key[i]]++; if (m > 5) total[0] = 1;"),
                 *scheduled = guessed(pass, region);
    assert_non_null(outline_region(pass, region, scheduled, "f", false)->shortcut);
    scheduled = region_replace(pass, scheduled, scheduled->body->block.statements.items[1], NULL);
    assert_null(outline_region(pass, region, scheduled, "f", false)->shortcut);
}

static void floats_need_leave_to_change_their_order(void **state)
{
    Pass *pass = *state;
    const Region *region = counting(pass, KEYS "total[key[i]] += w[i];");
    pass->deterministic = true;
    assert_refused(pass, guessed(pass, region), "rounding would depend");
    assert_refused(pass, guessed(pass, counting(pass, KEYS "count[key[i]]++; total[0] = w[0] * w[1] + count[0];")),
                   "rounding would depend");
    pass->deterministic = false;
    pass->exact = true;
    assert_refused(pass, guessed(pass, region), "accumulate `total` in parts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_shortcut_inspects_nothing_and_stores_last),
        PASS_TEST(a_device_takes_no_shortcut),
        PASS_TEST(the_keys_may_not_be_the_bins),
        PASS_TEST(data_that_a_stray_store_could_change_steer_nothing),
        PASS_TEST(the_loop_stores_to_bins_alone_and_waits_for_nothing),
        PASS_TEST(there_is_no_shortcut_once_a_store_has_been_dropped),
        PASS_TEST(floats_need_leave_to_change_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
