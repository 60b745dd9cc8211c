/* The rows of stencils: finding them, taking turns with them, and doing their ends. */
#include "ast/passes/overlap.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

#include <string.h>

static const Region *overlap_in_lanes(Pass *pass, const Region *region, const Symbol *iterator)
{
    return overlap_ends(pass, use_lanes(pass, region, iterator, 4, 1), iterator);
}

static void the_ends_are_computed_first_and_stored_last(void **state)
{
    Pass *pass = *state;
    const Region *region = apply_to_loop(pass, overlap_in_lanes, "x[i] += y[i];");
    const char *text = stmt_text(pass->arena, lower_overlaps(pass->arena, region->body));
    const char *middle = strstr(text, "long i_aligned");
    assert_text_has(text, "long i_tail = n - 4;");
    assert_true(strstr(text, "float x_end_2[4];") < middle);
    assert_text_has(middle, "x_end_2[i - i_tail");
}

static void only_plain_independent_stores_may_overlap(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, apply_to_loop(pass, overlap_ends, "x[i] = y[i];"), "lanes and nothing more");
    const char *const bodies[] = {"if (k[i]) x[i] = 1;", "x[2 * i] = 1;", "x[i] = y[i]; x[i] *= x[i];"};
    for (int k = 0; k < COUNT_OF(bodies); k++)
        assert_refused(pass, apply_to_loop(pass, overlap_in_lanes, bodies[k]), "conditional or scattered, or is read");
    assert_refused(pass, apply_to_loop(pass, overlap_in_lanes, "x[i] = x[i + 1];"), "in another iteration");
}

static const char *middle_of(Pass *pass, const char *body)
{
    const Region *region = apply_to_loop(pass, peel_edges, body);
    assert_non_null(region);
    return stmt_text(pass->arena, stmt_find_loop(region->body, loop_named(pass, region, "i")));
}

static void the_middle_of_a_row_does_not_wrap(void **state)
{
    Pass *pass = *state;
    assert_text(middle_of(pass, "x[i] = y[(i + n - 1) % n] + y[(i + 1) % n];"),
                "for (long i = 1; i < n - 1; i++) { x[i] = y[i - 1] + y[i + 1]; }");
    assert_refused(pass, apply_to_loop(pass, peel_edges, "x[i] = y[i % 4];"), "tests none against a bound");
}

static void the_middle_leaves_room_for_a_whole_window(void **state)
{
    Pass *pass = *state;
    assert_text(middle_of(pass, "for (long d = -1; d <= 2; d++) { long at = i - d; if (at < 0) at = -at;"
                                " if (at >= n) at = n - 1; x[i] += y[at]; }"),
                "for (long i = 2; i < n - 1; i++) { for (long d = -1; d < 3; d++) { x[i] = x[i] + y[i - d]; } }");
    assert_refused(pass, apply_to_loop(pass, peel_edges, "for (long d = 0; d < n; d++) if (d < i) x[i] += y[d];"),
                   "tests none against a bound");
}

static const char *normalized(Pass *pass, const char *body)
{
    const Region *region =
        region_of(pass, arena_format(pass->arena, "void f(long n, long m, float *a, float *b) { %s }", body));
    return stmt_text(pass->arena, region->body);
}

#define SHIFT "for (long i = 1; i < n; i++) for (long j = 0; j < m; j++) b[i * m + j] = a[(i - 1) * m + j];"

static void a_flat_copy_goes_by_rows_if_they_come_out_even(void **state)
{
    Pass *pass = *state;
    assert_text_has(normalized(pass, SHIFT "for (long e = 0; e < n * m; e++) a[e] = b[e];"),
                    "for (long e_row = 0; e_row < n; e_row++) { for (long e = 0; e < m; e++) { a[e_row][e] =");
    assert_text_has(normalized(pass, SHIFT "for (long e = 0; e < n * m - 1; e++) a[e] = b[e];"), "a[e] = b[e];");
}

static void a_toggle_follows_from_the_counter(void **state)
{
    Pass *pass = *state;
#define TOGGLING(next)                                                                                                 \
    "long now = 1; for (long t = 0; t < n; t++) { for (long i = 0; i < m; i++) a[i] += now; now = " next "; }"
    assert_text_has(normalized(pass, TOGGLING("1 - now")), "t % 2 == 0 ? 1");
    assert_text_has(normalized(pass, TOGGLING("(now + 1) % 5")), "now = (now + 1) % 5;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_ends_are_computed_first_and_stored_last),
        PASS_TEST(only_plain_independent_stores_may_overlap),
        PASS_TEST(the_middle_of_a_row_does_not_wrap),
        PASS_TEST(the_middle_leaves_room_for_a_whole_window),
        PASS_TEST(a_flat_copy_goes_by_rows_if_they_come_out_even),
        PASS_TEST(a_toggle_follows_from_the_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
