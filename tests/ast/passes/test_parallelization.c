/* Threads, lanes and tasks, and what lowering makes of lanes. */
#include "ast/passes/lower_lanes.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "tests/support/rewriting.h"

static const Region *on_threads(Pass *pass, const Region *region, const Symbol *loop)
{
    return spread_loop(pass, region, loop, SPREAD_THREADS, 1, 0);
}

static const Region *on_items(Pass *pass, const Region *region, const Symbol *loop)
{
    return spread_loop(pass, region, loop, SPREAD_ITEMS, 64, 1);
}

static const Region *in_lanes(Pass *pass, const Region *region, const Symbol *loop)
{
    return use_lanes(pass, region, loop, 2, 1);
}

static void a_dependence_keeps_a_loop_in_order(void **state)
{
    Pass *pass = *state;
    const char *reason =
        "cannot run loop `i` in parallel: `x[i + 1]` is written here and read as `x[i]` in another iteration";
    assert_refused(pass, apply_to_loop(pass, on_threads, "x[i + 1] = x[i];"), reason);
    assert_refused(pass, apply_to_loop(pass, on_items, "x[i + 1] = x[i];"), reason);
    assert_refused(pass, apply_to_loop(pass, in_lanes, "x[i + 1] = x[i];"), reason);
}

static void a_sum_needs_reassociation_first(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "s += y[i];");
    const Symbol *i = loop_named(pass, region, "i");
    assert_refused(pass, on_threads(pass, region, i), "`s` is set here");
    assert_region(pass, on_threads(pass, reassociate_across(pass, region, i), i),
                  "for (long i = 0; i < n; i++) { /* threads, partial s */ s = s + y[i]; }");
}

static void lanes_keep_dependences_that_run_forward_or_reach_past_them(void **state)
{
    Pass *pass = *state;
    assert_non_null(apply_to_loop(pass, in_lanes, "x[i] = x[i + 1];"));
    assert_non_null(apply_to_loop(pass, in_lanes, "x[k[i]] = y[i];"));
    assert_refused(pass, apply_to_loop(pass, in_lanes, "x[k[i]] += y[i];"), "in another iteration");
    assert_refused(pass, apply_to_loop(pass, in_lanes, "x[i] = 1; x[i + 1] = 2;"), "in another iteration");
    assert_refused(pass, apply_to_loop(pass, in_lanes, "for (long j = 0; j < 9; j++) x[i + j] = y[j];"),
                   "in another iteration");

    const Region *region = loop_around(pass, "x[i + 4] = x[i];");
    const Symbol *i = loop_named(pass, region, "i");
    assert_refused(pass, use_lanes(pass, region, i, 4, 2), "in another iteration");
    region = use_lanes(pass, region, i, 2, 2);
    assert_non_null(region);
    assert_refused(pass, set_copies_apart(pass, region, i), "in another iteration");
    assert_refused(pass, on_threads(pass, region, i), "in another iteration");
}

static void lanes_must_keep_in_step(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, apply_to_loop(pass, in_lanes, "for (long j = 0; j < i; j++) x[i] += y[j];"),
                   "the bounds of loop `j` differ");
    assert_refused(pass, apply_to_loop(pass, in_lanes, "float w[9]; w[i % 9] = s; x[i] = w[i % 9];"),
                   "its own array `w`");
    const Region *region = apply_to_loop(pass, reassociate_across, "x[i % 3] += y[i];");
    assert_refused(pass, in_lanes(pass, region, loop_named(pass, region, "i")),
                   "two lanes may update one element of `x`");
}

static void threads_do_not_nest_in_threads_or_lanes(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "for (long j = 0; j < n; j++) x[i * n + j] = 0;");
    const Symbol *i = loop_named(pass, region, "i"), *j = loop_named(pass, region, "j");
    assert_refused(pass, on_threads(pass, on_threads(pass, region, i), j), "already has the threads or the lanes");
    assert_refused(pass, in_lanes(pass, on_threads(pass, region, j), i), "already has the threads or the lanes");
}

static void only_stores_that_nothing_reads_are_streamed(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, in_lanes, "x[i] += 1;");
    assert_refused(pass, stream_stores(pass, region, loop_named(pass, region, "i")), "an array that it only writes");
}

static void independent_loops_are_tasks(void **state)
{
    Pass *pass = *state;
    const char *source = "void f(long n, float *x, float *y) { for (long i = 0; i < n; i++) x[i] = 1; for (long j = 0; "
                         "j < n; j++) y[j] = %s; }";
    const Region *region = region_of(pass, arena_format(pass->arena, source, "2"));
    assert_region(
        pass, use_tasks(pass, region, loop_named(pass, region, "i"), loop_named(pass, region, "j")),
        "{ /* tasks */ for (long i = 0; i < n; i++) { x[i] = 1.0f; } for (long j = 0; j < n; j++) { y[j] = 2.0f; } }");
    region = region_of(pass, arena_format(pass->arena, source, "x[j]"));
    assert_refused(pass, use_tasks(pass, region, loop_named(pass, region, "i"), loop_named(pass, region, "j")),
                   "`x[i]` is written here and read as `x[j]`");
}

/* Copies would leave the tasks with the first of their iterations. */
static void tasks_stand_in_no_copies(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long n, float *x, float *y) { for (long i = 0; i < n; i++) {"
                                           " for (long j = 0; j < n; j++) x[i * n + j] = 1;"
                                           " for (long k = 0; k < n; k++) y[i * n + k] = 2; } }");
    const Symbol *i = loop_named(pass, region, "i"), *j = loop_named(pass, region, "j"),
                 *k = loop_named(pass, region, "k");
    region = spread_loop(pass, region, i, SPREAD_ITEMS, 4, 1);
    assert_refused(pass, use_tasks(pass, use_lanes(pass, region, i, 1, 2), j, k), "the loop around it already has");
    assert_refused(pass, use_lanes(pass, use_tasks(pass, region, j, k), i, 1, 2), "the loop around it already has");
}

static void lanes_become_a_vector_loop_and_a_rest(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, in_lanes, "x[i] = s * y[2 * i];");
    assert_region(pass, region_with_body(pass, region, lower_lanes(pass->arena, region->body)),
                  "long i_rest = 2 * (max(n, 0) / 2);"
                  "for (long i = 0; i < i_rest; i += 2) { x[i : 2] = broadcast(s) * vector(y[2 * i], y[2 * i + 2]); }"
                  "for (long i = i_rest; i < n; i++) { x[i] = s * y[2 * i]; }");
}

static void a_guarded_read_stays_guarded(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, in_lanes, "x[i] = x[i] > 0 ? y[i] : s;");
    assert_text_has(stmt_text(pass->arena, lower_lanes(pass->arena, region->body)),
                    "vector(x[i] > 0.0f ? y[i] : s, x[i + 1] > 0.0f ? y[i + 1] : s)");
}

static void a_conditional_store_touches_only_its_lanes(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, in_lanes, "if (y[i] > 0) x[i] = y[i];");
    assert_text_has(stmt_text(pass->arena, lower_lanes(pass->arena, region->body)),
                    "if (taken[1] != 0) { x[i + 1] = x_lanes[1]; }");
}

static void copies_that_are_apart_each_take_a_part(void **state)
{
    Pass *pass = *state;
    const Region *region = loop_around(pass, "x[i] = s;");
    const Symbol *i = loop_named(pass, region, "i");
    assert_refused(pass, set_copies_apart(pass, region, i), "it has none");
    region = set_copies_apart(pass, use_lanes(pass, region, i, 4, 2), i);
    assert_region(
        pass, region_with_body(pass, region, lower_lanes(pass->arena, region->body)),
        "long i_apart = 8 * (max(n, 0) / 16); long i_rest = 2 * i_apart;"
        "for (long i = 0; i < i_apart; i += 4) { x[i : 4] = broadcast(s); x[i + i_apart : 4] = broadcast(s); }"
        "for (long i = i_rest; i < n; i++) { x[i] = s; }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_dependence_keeps_a_loop_in_order),
        PASS_TEST(a_sum_needs_reassociation_first),
        PASS_TEST(lanes_keep_dependences_that_run_forward_or_reach_past_them),
        PASS_TEST(lanes_must_keep_in_step),
        PASS_TEST(threads_do_not_nest_in_threads_or_lanes),
        PASS_TEST(only_stores_that_nothing_reads_are_streamed),
        PASS_TEST(independent_loops_are_tasks),
        PASS_TEST(tasks_stand_in_no_copies),
        PASS_TEST(lanes_become_a_vector_loop_and_a_rest),
        PASS_TEST(a_guarded_read_stays_guarded),
        PASS_TEST(a_conditional_store_touches_only_its_lanes),
        PASS_TEST(copies_that_are_apart_each_take_a_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
