/* Operands with nests of their own, and the parts of a region. tests/backends/mixed/ runs the results. */
#include "ast/passes/parts.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "tests/support/rewriting.h"

static void each_operand_takes_only_what_it_rests_on(void **state)
{
    assert_region(*state, apply_to_loop(*state, split_operands, "float v = y[i] + s; x[i] += v * v - y[i + 1] * t;"),
                  "for (long i = 0; i < n; i++) { float v = y[i] + s; x_left[i] = v * v; }"
                  "for (long i = 0; i < n; i++) { x_right[i] = y[i + 1] * t; }"
                  "for (long i = 0; i < n; i++) { x[i] = x[i] + (x_left[i] - x_right[i]); }");
}

static void operands_stay_where_they_depend_on_order_or_a_condition(void **state)
{
    static const char *const CASES[][2] = {
        {"x[i + 1] = x[i] * s + y[i] * t;", "independently"},
        {"x[2 * i + 1] = 0; x[2 * i] = y[i] * s + y[i + 1] * t;", "one element"},
        {"x[i] = k[i] ? y[i] * s + y[i + 1] * t : 0;", "no two operands"},
        {"x[i] = y[i] + s * t;", "no two operands"},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(*state, apply_to_loop(*state, split_operands, CASES[k][0]), CASES[k][1]);
}

#define EACH "for (long i = 0; i < n; i++) "

/* Each part as "place:wave". */
static const char *divided(Pass *pass, const char *body, const int *places)
{
    const Region *region = region_of(
        pass, arena_format(pass->arena, "void f(long n, float s, float *x, float *y, float *z) { %s }", body));
    Division division = divide_region(pass, region, places);
    assert_null(verify_region(pass->arena, division.whole));
    Text text = {.arena = pass->arena};
    FOR_EACH (part, division.parts) {
        assert_null(verify_region(pass->arena, part->region));
        text_add(&text, "%d:%d ", part->place, part->wave);
    }
    return text_string(&text);
}

static void parts_wait_only_for_what_they_share(void **state)
{
    assert_string_equal(divided(*state, EACH "y[i] = x[i];" EACH "z[i] = x[i];", (int[]){0, 1}), "0:0 1:0 ");
    assert_string_equal(divided(*state, EACH "y[i] = x[i];" EACH "z[i] = y[i];", (int[]){0, 1}), "0:0 1:1 ");
    assert_string_equal(divided(*state, EACH "y[i] = x[i];" EACH "x[i] = s;", (int[]){0, 1}), "0:0 1:1 ");
    assert_string_equal(divided(*state, "float t = s * s;" EACH "y[i] = t;" EACH "z[i] = t;", (int[]){0, 1}),
                        "0:0 1:0 ");
    assert_string_equal(divided(*state, "float t = 0;" EACH "t += x[i];" EACH "z[i] = t;", (int[]){0, 1}), "0:0 1:1 ");
}

static void neighbours_in_one_place_merge_unless_that_delays_one(void **state)
{
    assert_string_equal(divided(*state, EACH "y[i] = s;" EACH "z[i] = s;" EACH "x[i] = z[i];", (int[]){1, 0, 0}),
                        "1:0 0:0 ");
    assert_string_equal(divided(*state, EACH "y[i] = s;" EACH "z[i] = s;" EACH "x[i] = y[i];", (int[]){1, 0, 0}),
                        "1:0 0:0 0:1 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(each_operand_takes_only_what_it_rests_on),
        PASS_TEST(operands_stay_where_they_depend_on_order_or_a_condition),
        PASS_TEST(parts_wait_only_for_what_they_share),
        PASS_TEST(neighbours_in_one_place_merge_unless_that_delays_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
