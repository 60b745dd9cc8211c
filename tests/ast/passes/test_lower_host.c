/* Shared threads, prefetches, buffers and narrow vectors, and what lowering for the CPU makes of them. */
#include "ast/passes/lower_host.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/lower_threads.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

#include <string.h>

#define COLUMNS "for (long j = 0; j < n; j++) "

static const Region *on_threads(Pass *pass, const Region *region)
{
    return spread_loop(pass, region, loop_named(pass, region, "i"), SPREAD_THREADS, 1, 0);
}

static const Region *shared(Pass *pass, const char *body)
{
    const Region *region = on_threads(pass, loop_around(pass, body));
    assert_non_null(region);
    return share_threads(pass, region, loop_named(pass, region, "j"));
}

static void loops_that_share_threads_become_one(void **state)
{
    Pass *pass = *state;
    const Region *region = shared(pass, "for (long j = 1; j < n; j += 2) x[i * n + j] = 0;");
    assert_region(pass, region_with_body(pass, region, lower_shared_threads(pass->arena, region->body)),
                  "for (long i = 0; i < max(n, 0) * max(n / 2, 0); i++) { /* threads */"
                  "long i_2 = i / max(n / 2, 0); long j = 2 * (i % max(n / 2, 0)) + 1; x[i_2][j] = 0.0f; }");
    assert_refused(pass, use_lanes(pass, region, loop_named(pass, region, "j"), 4, 1), "it shares the threads");
}

static void only_a_parallel_rectangle_shares_threads(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, shared(pass, COLUMNS "x[i] += y[j];"), "in another iteration");
    assert_refused(pass, shared(pass, "x[i * n] = 1;" COLUMNS "x[i * n + j] = 0;"), "all the body of a loop");
    assert_refused(pass, shared(pass, "for (long j = 0; j < i; j++) x[i * n + j] = 0;"), "its bounds cannot");
    const Region *region = loop_around(pass, COLUMNS "x[i * n + j] = 0;");
    assert_refused(pass, share_threads(pass, region, loop_named(pass, region, "j")), "all the body of a loop");
}

static const Region *fetching(Pass *pass, const char *body, int lanes)
{
    const Region *region = loop_around(pass, body);
    const Symbol *loop = loop_named(pass, region, "j");
    return fetch_ahead(pass, use_lanes(pass, region, loop, lanes, 1), loop);
}

static void a_loop_fetches_the_next_row_or_what_later_loops_need(void **state)
{
    Pass *pass = *state;
    const Region *region =
        fetching(pass, COLUMNS "x[i * n + j] = 1; for (long l = 0; l < n; l++) s += y[i * n + l];", 4);
    const char *text = stmt_text(pass->arena, lower_prefetches(pass->arena, region->body));
    assert_text_has(text, "prefetch(x[i + 1][j]);");
    assert_text_has(text, "prefetch(y[i][j]);");

    const char *reason = "it does not go along rows in vectors";
    assert_refused(pass, fetching(pass, COLUMNS "x[i * n + j] = 1;", 1), reason);
    assert_refused(pass, fetching(pass, COLUMNS "x[j * n + i] = 1;", 4), reason);
    assert_refused(pass, fetching(pass, COLUMNS "x[k[i] + j] = 1;", 4), reason);
}

static void a_row_with_bounds_in_the_data_fetches_further_along(void **state)
{
    Pass *pass = *state;
    const Region *region = fetching(pass, "for (long j = k[i]; j < k[i + 1]; j++) x[j] = y[2 * j];", 4);
    const char *text = stmt_text(pass->arena, lower_prefetches(pass->arena, region->body));
    assert_text_has(text, "prefetch(x[j + 256]);");
    assert_null(strstr(text, "prefetch(y"));
}

static void a_prefetch_does_not_make_a_guarded_read_safe(void **state)
{
    Pass *pass = *state;
    const Region *region = fetching(pass, COLUMNS "x[i * n + j] = y[i * n + j] > 0 ? y[(i + 1) * n + j] : 1;", 2);
    assert_text_has(stmt_text(pass->arena, lower_host_lanes(pass->arena, lower_prefetches(pass->arena, region->body))),
                    "y[i][j + 1] > 0.0f ? y[i + 1][j + 1] : 1.0f");
}

static const char *with_lanes(Pass *pass, const char *body)
{
    const Region *region = loop_around(pass, body);
    region = use_lanes(pass, region, loop_named(pass, region, "j"), 8, 2);
    region = region_with_body(pass, region, lower_host_lanes(pass->arena, region->body));
    assert_null(verify_region(pass->arena, region));
    return stmt_text(pass->arena, region->body);
}

static void a_row_ends_in_narrower_vectors_unless_it_fills_the_wide_ones(void **state)
{
    Pass *pass = *state;
    const char *text = with_lanes(pass, COLUMNS "x[j] = s;");
    assert_text_has(text, "j += 8) { x[j : 8] = broadcast(s); }");
    assert_text_has(text, "j += 4) { x[j : 4] = broadcast(s); }");
    assert_text_has(text, "j++) { x[j] = s; }");

    text = with_lanes(pass, "for (long j = 0; j < 8 * n; j++) x[j] = s;");
    assert_text_has(text, "j += 8) { x[j : 8] = broadcast(s); }");
    assert_null(strstr(text, "x[j : 4]"));
    assert_null(strstr(text, "x[j] ="));
}

/* The loop over `i`, with local arrays of these many floats, of which it sets element 1. The list ends with 0. */
static const Region *with_arrays(Pass *pass, const long *lengths, bool threads)
{
    Arena *arena = pass->arena;
    const Region *region = loop_around(pass, "x[i] = 0;");
    const Stmt *loop = stmt_loops(arena, region->body).items[0];
    StmtList body = {0};
    for (; *lengths; lengths++) {
        const Symbol *array = symbol_array(arena, "w", STORAGE_LOCAL, TYPE_F32, expr_index(arena, *lengths));
        PUSH(arena, body, stmt_declare(arena, loop->location, array, NULL));
        PUSH(arena, body,
             stmt_assign(arena, loop->location, expr_element_at(arena, array, expr_index(arena, 1)),
                         expr_real(arena, TYPE_F32, 0)));
    }
    region = region_replace(pass, region, loop, loop_with_body(arena, loop, stmt_block(arena, body)));
    if (threads)
        region = lower_threads(pass, &(Outline){.region = on_threads(pass, region)}, 2);
    region = lower_buffers(pass, region);
    assert_null(verify_region(arena, region));
    return region;
}

static void large_arrays_leave_the_stack_and_each_thread_has_its_part(void **state)
{
    Pass *pass = *state;
    assert_region(pass, with_arrays(pass, (long[]){20001, 0}, false), "for (long i = 0; i < n; i++) { w[1] = 0.0f; }");
    const Region *region = with_arrays(pass, (long[]){20001, 0}, true);
    assert_text(expr_text(pass->arena, array_length(pass->arena, array_named(region, "w"))), "20016 * threads()");
    assert_text_has(stmt_text(pass->arena, region->body),
                    "long w_start = 20016 * (i_ranges == 1 ? 0 : thread()); w[w_start + 1] = 0.0f;");
}

static void so_do_arrays_that_are_too_many(void **state)
{
    const Region *region = with_arrays(*state, (long[]){16384, 16384, 16384, 16384, 16384, 16384, 8, 0}, false);
    assert_int_equal(region->scratch.count, 2);
}

static void a_short_row_alone_fetches_far_ahead(void **state)
{
    Pass *pass = *state;
    const Region *region = fetching(pass, "for (long j = 0; j < 16; j++) x[i * n + j] = 1;", 4);
    assert_text_has(stmt_text(pass->arena, lower_prefetches(pass->arena, region->body)), "prefetch(x[i + 12][j]);");
}

static void so_does_the_row_of_a_tile_that_may_be_cut_short(void **state)
{
    Pass *pass = *state;
    const Region *region = fetching(pass, "for (long j = 0; j < (16 < n ? 16 : n); j++) x[i * n + j] = 1;", 4);
    assert_text_has(stmt_text(pass->arena, lower_prefetches(pass->arena, region->body)), "prefetch(x[i + 12][j]);");
}

static void a_streamed_row_fetches_the_ragged_end_of_a_later_one(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, COLUMNS "x[i * n + j] = y[j];");
    const Symbol *loop = loop_named(pass, region, "j");
    region = use_lanes(pass, region, loop, 4, 1);
    assert_null(strstr(stmt_text(pass->arena, lower_host_lanes(pass->arena, region->body)), "prefetch("));
    region = stream_stores(pass, region, loop);
    assert_text_has(stmt_text(pass->arena, lower_host_lanes(pass->arena, region->body)), "prefetch(x[i + 2][n - 1");
    assert_null(strstr(stmt_text(pass->arena, lower_lanes(pass->arena, region->body)), "prefetch("));
}

static void a_short_row_that_starts_where_the_data_say_fetches_further_along(void **state)
{
    Pass *pass = *state;
    const Region *region = fetching(pass, "{ long at = (long)y[i]; for (long j = at; j < at + 16; j++) x[j] = 1; }", 4);
    assert_non_null(region);
    assert_text_has(stmt_text(pass->arena, lower_prefetches(pass->arena, region->body)), "prefetch(x[j + 256]);");
}

static void a_tile_fetches_the_one_below_and_takes_its_last_rows_in_pairs(void **state)
{
    Pass *pass = *state;
    const Region *region =
        fetching(pass, COLUMNS "{ float t = 0; for (long l = 0; l < n; l++) t += y[l * n + j]; x[i * n + j] = t; }", 4);
    region = use_lanes(pass, region, loop_named(pass, region, "i"), 1, 6);
    const char *text = stmt_text(pass->arena, lower_prefetches(pass->arena, region->body));
    assert_text_has(text, "prefetch(x[i + 6][j]);");
    assert_null(strstr(text, "prefetch(y"));
    const Stmt *repeated = stmt_for(pass->arena, region->location, symbol_iterator(pass->arena, "again"),
                                    expr_index(pass->arena, 0), expr_index(pass->arena, 2), 1, region->body);
    assert_text_has(stmt_text(pass->arena, lower_host_lanes(pass->arena, repeated)), "i += 2) {");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(loops_that_share_threads_become_one),
        PASS_TEST(only_a_parallel_rectangle_shares_threads),
        PASS_TEST(a_loop_fetches_the_next_row_or_what_later_loops_need),
        PASS_TEST(a_row_with_bounds_in_the_data_fetches_further_along),
        PASS_TEST(a_prefetch_does_not_make_a_guarded_read_safe),
        PASS_TEST(a_row_ends_in_narrower_vectors_unless_it_fills_the_wide_ones),
        PASS_TEST(large_arrays_leave_the_stack_and_each_thread_has_its_part),
        PASS_TEST(so_do_arrays_that_are_too_many),
        PASS_TEST(a_short_row_alone_fetches_far_ahead),
        PASS_TEST(so_does_the_row_of_a_tile_that_may_be_cut_short),
        PASS_TEST(a_streamed_row_fetches_the_ragged_end_of_a_later_one),
        PASS_TEST(a_short_row_that_starts_where_the_data_say_fetches_further_along),
        PASS_TEST(a_tile_fetches_the_one_below_and_takes_its_last_rows_in_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
