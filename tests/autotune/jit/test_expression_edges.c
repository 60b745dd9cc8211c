/* Expressions at the edges of arithmetic: roundings that must agree, NaN, infinity and overflow. */
#include "tests/support/jitting.h"

#include <math.h>

enum { N = 203 };

/* A fused `max - a*x` is negative at the maximum, whenever the product was rounded down. */
static void a_later_loop_rounds_as_the_reduction_did(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = jit_or_fail(workspace, (whet_jit_options){.tuning = (const char *[]){"--tolerance=1", NULL}},
                                (whet_options){0});
    whet_callable *f = expressions_or_fail(jit, "r = a*x; d = max(r) - r");
    float x[N], d[N];
    for (int i = 0; i < N; i++)
        x[i] = 1 / (float)(3 + (i + 100) % N);
    for (int step = 1; step < 20; step++) {
        float a = 1 + (float)step / 23;
        assert_is_variant(workspace,
                          JIT_CALL(f, whet_named("a", whet_as(WHET_FLOAT, whet_real(a))), VECTOR(x, N), VECTOR(d, N)));
        volatile float highest = a * x[N - 100];
        for (int i = 0; i < N; i++) {
            volatile float r = a * x[i];
            assert_true(d[i] == highest - r);
        }
    }
    whet_jit_free(jit);
}

static void the_place_of_an_extreme_is_never_that_of_nan(void **state)
{
    whet_jit *jit = plain_jit(*state);
    whet_callable *f =
        expressions_or_fail(jit, "t = -x; top = argmax(x); low = argmin(t); x = isnan(x) ? INFINITY : 0");
    double x[N];
    long top = 0, low = 0;
    for (int first = 0; first <= N; first += 29) {
        for (int i = 0; i < N; i++)
            x[i] = i < first ? NAN : -INFINITY;
        JIT_CALL(f, VECTOR(x, N), SCALAR(top), SCALAR(low));
        assert_int_equal(top, first < N ? first : -1);
        assert_int_equal(low, top);
        assert_true(x[0] == (first ? INFINITY : 0));
    }
    whet_jit_free(jit);
}

static void a_dot_product_of_integers_is_wide_and_a_result_can_be_used_again(void **state)
{
    whet_jit *jit = plain_jit(*state);
    whet_callable *f = expressions_or_fail(jit, "d = dot(x, x)");
    whet_jit_result d = {.name = "d"};
    whet_argument x = whet_named("x", WHET_ARRAY(((int[]){100000, -200000}), 2));
    assert_int_equal(whet_jit_evaluate(f, &x, 1, &d, 1, NULL), WHET_OK);
    assert_true(d.type == WHET_INT64 && *(long *)d.memory == 50000000000);
    free(d.memory);
    x = whet_named("x", whet_memory(WHET_DOUBLE, NULL, 0));
    assert_int_equal(whet_jit_evaluate(f, &x, 1, &d, 1, NULL), WHET_OK);
    assert_int_equal(d.type, WHET_DOUBLE);
    free(d.memory);
    whet_jit_free(jit);
}

static void scalars_alone_need_no_length_and_may_hide_functions(void **state)
{
    whet_jit *jit = plain_jit(*state);
    double round = 0;
    long lrint = 0, signs = 0;
    JIT_CALL(expressions_or_fail(jit, "round = round(y1); lrint = lrint(y1); signs = signbit(y1) + isinf(y1 / 0.0)"),
             whet_named("y1", whet_real(-2.5)), SCALAR(round), SCALAR(lrint), SCALAR(signs));
    assert_true(round == -3 && lrint == -2 && signs == 2);
    whet_jit_free(jit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_later_loop_rounds_as_the_reduction_did),
        WORKSPACE_TEST(the_place_of_an_extreme_is_never_that_of_nan),
        WORKSPACE_TEST(a_dot_product_of_integers_is_wide_and_a_result_can_be_used_again),
        WORKSPACE_TEST(scalars_alone_need_no_length_and_may_hide_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
