/* Reordering and distributing the statements of a loop. */
#include "ast/passes/transform.h"
#include "tests/support/rewriting.h"

static const Region *reordered(Pass *pass, const char *body)
{
    const Region *region = region_of(
        pass,
        arena_format(pass->arena, "void f(long n, float *x, float *y) { for (long i = 1; i < n; i++) { %s } }", body));
    return reorder_statements(pass, region, loop_named(pass, region, "i"));
}

static void a_producer_moves_before_its_consumer(void **state)
{
    Pass *pass = *state;
    assert_region(pass, reordered(pass, "x[i] = y[i - 1]; y[i] = 2;"),
                  "for (long i = 1; i < n; i++) { y[i] = 2.0f; x[i] = y[i - 1]; }");
}

static void a_load_moves_before_the_store_that_overwrites_it(void **state)
{
    Pass *pass = *state;
    assert_region(pass, reordered(pass, "x[i] = y[i]; y[i] = x[i] * x[i + 1];"),
                  "for (long i = 1; i < n; i++) { float x_old = x[i + 1]; x[i] = y[i]; y[i] = x[i] * x_old; }");
}

static void no_order_undoes_a_recurrence(void **state)
{
    Pass *pass = *state;
    const char *reason = "`y[i]` is written here and read as `y[i - 1]` in the next iteration";
    assert_refused(pass, reordered(pass, "x[i] = y[i - 1]; y[i] = x[i];"), reason);
    assert_refused(pass, reordered(pass, "if (y[i - 1] > 0) x[i] = 1; else y[i] = x[i];"), reason);
    /* These look like the arms of one branch, but the first may lead to the second. */
    assert_refused(pass, reordered(pass, "if (x[i] != 0) x[i] = y[i - 1]; if (x[i] == 0) y[i] = 1;"), reason);
}

static void a_recurrence_gets_a_loop_of_its_own(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply_to_loop(pass, distribute_loop, "float v = y[i] * y[i]; s = s * t + v; x[i] = v;"),
                  "for (long i = 0; i < n; i++) { v[i] = y[i] * y[i]; x[i] = v[i]; }"
                  "for (long i = 0; i < n; i++) { s = s * t + v[i]; }");
    assert_region(pass, apply_to_loop(pass, distribute_loop, "x[i] = x[i + 1] + y[i];"),
                  "for (long i = 0; i < n; i++) { x_old[i] = x[i + 1]; }"
                  "for (long i = 0; i < n; i++) { x[i] = x_old[i] + y[i]; }");
}

static void cycles_and_local_arrays_stay_together(void **state)
{
    Pass *pass = *state;
    assert_refused(pass, apply_to_loop(pass, distribute_loop, "s = s * t + x[i]; x[i + 1] = s;"),
                   "no statement would come free");
    assert_refused(pass,
                   apply_to_loop(pass, distribute_loop,
                                 "float w[20]; for (long j = 0; j < 20; j++) w[j] = y[i + j]; s = s * t + w[k[i]];"),
                   "no statement would come free");
}

static void a_scratch_array_needs_a_length_and_one_thread(void **state)
{
    Pass *pass = *state;
    const Region *region =
        loop_around(pass, "for (long j = k[i]; j < n * k[i + 1]; j++) { float v = y[j] * y[j]; s = s * v + v; }");
    assert_refused(pass, distribute_loop(pass, region, loop_named(pass, region, "j")), "not known beforehand");
    region = loop_around(
        pass, "for (long j = 1; j < n; j++) { float v = y[j] * y[j]; x[i * n + j] = x[i * n + j - 1] * v; }");
    const Symbol *j = loop_named(pass, region, "j");
    assert_non_null(distribute_loop(pass, region, j));
    region = spread_loop(pass, region, loop_named(pass, region, "i"), SPREAD_THREADS, 1, 0);
    assert_refused(pass, distribute_loop(pass, region, j), "already scheduled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_producer_moves_before_its_consumer),  PASS_TEST(a_load_moves_before_the_store_that_overwrites_it),
        PASS_TEST(no_order_undoes_a_recurrence),          PASS_TEST(a_recurrence_gets_a_loop_of_its_own),
        PASS_TEST(cycles_and_local_arrays_stay_together), PASS_TEST(a_scratch_array_needs_a_length_and_one_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
