/* What keeps a variant's bits from depending on its compiler, its threads and its arrays' addresses. */
#include "ast/passes/determinism.h"
#include "ast/passes/lower_threads.h"
#include "ast/passes/transform.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

static void products_are_fused_with_their_signs(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[i] = s * t + y[i]; x[i] = x[i] - s * t; x[i] = s * t - x[i];"
                                             "x[k[i] * 3 + 1] = 0;");
    assert_region(pass, region_with_body(pass, region, fuse_products(pass->arena, region->body, 32)),
                  "for (long i = 0; i < n; i++) { x[i] = fmaf(s, t, y[i]); x[i] = fmaf(-s, t, x[i]);"
                  "x[i] = fmaf(s, t, -x[i]); x[3 * (long)k[i] + 1] = 0.0f; }");
}

static bool still_streams(Pass *pass, const char *body)
{
    const Region *region = loop_around(pass, body);
    const Symbol *i = loop_named(pass, region, "i");
    region = stream_stores(pass, use_lanes(pass, region, i, 8, 1), i);
    return stmt_find_loop(without_aligned_starts(pass->arena, region->body), i)->loop.schedule.streaming;
}

static void only_loops_that_round_nothing_start_by_address(void **state)
{
    assert_true(still_streams(*state, "x[i] = y[i];"));
    assert_false(still_streams(*state, "x[i] = y[i] + 1;"));
}

static bool asks_for_threads(Pass *pass, const char *body)
{
    const Region *region = loop_around(pass, body);
    const Symbol *i = loop_named(pass, region, "i");
    const Region *threaded = spread_loop(pass, reassociate_across(pass, region, i), i, SPREAD_THREADS, 1, 0);
    const Region *lowered = lower_threads(pass, outline_region(pass, region, threaded, "region", false), 2);
    return stmt_has_expr(stmt_block(pass->arena, lowered->prelude),
                         expr_operation(pass->arena, OP_THREADS, scalar_type(TYPE_I64), 0, NULL));
}

static void only_ranges_that_round_nothing_follow_the_threads(void **state)
{
    Pass *pass = *state;
    assert_true(asks_for_threads(pass, "s += x[i];"));
    pass->deterministic = true;
    assert_false(asks_for_threads(pass, "s += x[i];"));
    assert_true(asks_for_threads(pass, "x[i] = y[k[i]];"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(products_are_fused_with_their_signs),
        PASS_TEST(only_loops_that_round_nothing_start_by_address),
        PASS_TEST(only_ranges_that_round_nothing_follow_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
