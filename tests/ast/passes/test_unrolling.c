/* Short loops written out, and sums that a condition or a record hides. */
#include "ast/passes/transform.h"
#include "tests/support/rewriting.h"

static const Region *unrolled(Pass *pass, const char *body)
{
    const Region *region = loop_around(pass, body);
    return unroll_loop(pass, region, loop_named(pass, region, "j"));
}

static void each_iteration_gets_a_copy(void **state)
{
    Pass *pass = *state;
    assert_region(pass, unrolled(pass, "for (long j = i; j < i + 5; j += 2) s += y[j];"),
                  "for (long i = 0; i < n; i++) { s = s + y[i]; s = s + y[i + 2]; s = s + y[i + 4]; }");
}

static void a_loop_of_unknown_or_great_length_stays(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, unrolled(pass, "for (long j = 0; j < i; j++) s += y[j];"), "is not a constant");
    assert_refused(pass, unrolled(pass, "for (long j = 0; j < 17; j++) s += y[j];"), "more than 16 copies");
    assert_refused(pass, unrolled(pass, "for (long j = 0; j < 2; j++) for (long l = 0; l < n; l++) s += y[l];"),
                   "holds another loop");
}

static void conditional_sums_go_to_variables(void **state)
{
    Pass *pass = *state;
    assert_region(
        pass, apply_to_loop(pass, sum_in_variables, "if (y[i] > 0) { x[0] += y[i]; x[n] -= 1; }"),
        "float x_sum = -0.0f; float x_sum_2 = -0.0f;"
        "for (long i = 0; i < n; i++) { if (y[i] > 0.0f) { x_sum = x_sum + y[i]; x_sum_2 = x_sum_2 - 1.0f; } }"
        "if (x_sum != -0.0f) { x[0] = x[0] + x_sum; } if (x_sum_2 != -0.0f) { x[n] = x[n] + x_sum_2; }");
}

static void but_not_bins_or_sums_that_are_read(void **state)
{
    Pass *pass = *state;
    const char *bodies[] = {"x[k[i]] += y[i];", "x[0] += y[i]; x[1] += x[0];", "x[0] *= y[i]; x[1] *= 2;"};
    for (int k = 0; k < COUNT_OF(bodies); k++)
        assert_refused(pass, apply_to_loop(pass, sum_in_variables, bodies[k]), "no few fixed elements");
    pass->exact = true;
    assert_refused(pass, apply_to_loop(pass, sum_in_variables, "x[0] += y[i]; x[1] += 1;"), "their bits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(each_iteration_gets_a_copy),
        PASS_TEST(a_loop_of_unknown_or_great_length_stays),
        PASS_TEST(conditional_sums_go_to_variables),
        PASS_TEST(but_not_bins_or_sums_that_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
