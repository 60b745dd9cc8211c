/* The operations and the accesses that a region is counted to make. */
#include "ast/analysis/workload.h"
#include "tests/support/rewriting.h"

#include <math.h>

/* Row k starts at k * k. */
static bool squares(const Symbol *array, long offset, long *value, void *data)
{
    (void)array, (void)data;
    *value = offset * offset;
    return true;
}

/* With n = 1000. */
static Workload count(void **state, const char *loops, Lookup contents)
{
    static const long ARGUMENTS[MAX_PARAMETERS] = {1000};
    Pass *pass = *state;
    pass->analyzer->arguments = ARGUMENTS;
    const char *source = arena_format(
        pass->arena, "#include <math.h>\nvoid f(int n, float *x, float *y, double *d, const int *start) { %s }", loops);
    return count_workload(pass->analyzer, region_of(pass, source), contents, NULL);
}

static void a_product_reads_each_element_many_times(void **state)
{
    Workload work = count(state,
                          "for (int i = 0; i < n; i++) { y[i] = 0;"
                          "for (int j = 0; j < n; j++) y[i] += x[j] * -x[n - 1 - j]; }",
                          NULL);
    assert_true(work.float_operations == 2e6 && work.double_operations == 0);
    assert_false(work.guessed_trips || work.guessed_branches || work.has_slow_operations);
    const ArrayUse *y = &work.arrays.items[0], *x = &work.arrays.items[1];
    assert_true(!y->read_first && y->writes == 1e6 + 1000 && y->span == 1000);
    assert_true(x->read_first && x->reads == 2e6 && x->writes == 0 && x->span == 1000 && x->span_is_exact);
}

static void triangles_and_conditions_on_counters_are_followed(void **state)
{
    const char *triangle = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if (j < i) d[i] += d[j];";
    Workload work = count(state, triangle, NULL);
    assert_true(fabs(work.double_operations / 499500 - 1) < 0.02 && !work.guessed_branches);
    work = count(state,
                 "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) for (int k = 0; k < j; k++) d[i] += d[k];",
                 NULL);
    assert_true(fabs(work.double_operations / (1000.0 * 999 * 998 / 6) - 1) < 0.01);
}

static void what_the_data_decide_is_looked_up_or_owned_to_be_a_guess(void **state)
{
    const char *rows = "for (int i = 0; i < n; i++) for (int k = start[i]; k < start[i + 1]; k++) y[i] += x[k];";
    Workload work = count(state, rows, squares);
    assert_true(work.float_operations == 1e6 && !work.guessed_trips);
    assert_true(count(state, rows, NULL).guessed_trips);

    work = count(state, "for (int i = 0; i < n; i++) if (x[i] > 0) y[i] = sqrtf(x[i]);", NULL);
    assert_true(work.float_operations == 1500 && work.guessed_branches && work.has_slow_operations);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_product_reads_each_element_many_times),
        PASS_TEST(triangles_and_conditions_on_counters_are_followed),
        PASS_TEST(what_the_data_decide_is_looked_up_or_owned_to_be_a_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
