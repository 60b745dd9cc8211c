/* Which differences from the original each math mode lets through. */
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char DOT[] = "float f(int n, const float *x, const float *y)\n"
                          "{ float s = 0; for (int i = 0; i < n; i++) s += x[i] * y[i]; return s; }\n";
static const char PRECISE_DOT[] = "double s = 0; for (int i = 0; i < n; i++) s += (double)x[i] * y[i]; return s;";
static const char BACKWARD_DOT[] = "float s = 0; while (n-- > 0) s += x[n] * y[n]; return s;";

static const char THIRDS[] = "void f(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[i] / 3; }";
static const char BY_RECIPROCAL[] = "for (int i = 0; i < n; i++) y[i] = x[i] * (1.0f / 3);";

static void supply(Rig *rig, const float *numbers, size_t count)
{
    const char *path = rig_write_npy(rig, "x.npy", "<f4", numbers, count);
    PUSH(rig->arena, rig->arguments.inputs, arena_format(rig->arena, "x=%s", path));
}

/* The reverse sum is as accurate as the original, so on one draw it is 4 times worse about once in six. The check draws
 * some hundred times. */
static void does_not_reject_a_reordered_sum_by_lottery(void **state)
{
    Rig *rig = *state;
    rig->precise = PRECISE_DOT;
    rig_open(rig, DOT, "n=20000");
    assert_status(rig_measure(rig, BACKWARD_DOT), TRIAL_OK);
    assert_status(rig_verify(rig, BACKWARD_DOT, 8), TRIAL_OK);
    assert_status(rig_measure(rig, "float s = 0; while (n-- > 1) s += x[n] * y[n]; return s;"), TRIAL_WRONG);
}

/* Whether the forward sum is so exact, by luck, that the backward one would fail on this input alone. */
static bool is_lucky(const float *x, int count)
{
    float forward = 0, backward = 0;
    double exact = 0;
    for (int i = 0; i < count; i++) {
        forward += x[i];
        backward += x[count - 1 - i];
        exact += x[i];
    }
    return fabs(backward - exact) > 20 * (fabs(forward - exact) + FLT_EPSILON * fabs(exact));
}

static void allows_for_the_terms_of_a_sum_over_supplied_input(void **state)
{
    Rig *rig = *state;
    enum { COUNT = 4000 };
    float *x = NEW_ARRAY(rig->arena, float, COUNT);
    unsigned short generator[3] = {0};
    while (!is_lucky(x, COUNT))
        for (int i = 0; i < COUNT; i++)
            x[i] = (float)(2 * erand48(generator) - 1);
    supply(rig, x, COUNT);
    rig->precise = "double s = 0; for (int i = 0; i < n; i++) s += x[i]; return s;";
    rig_open(rig, "float f(int n, const float *x) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }",
             "n=4000");
    assert_status(rig_measure(rig, "float s = 0; while (n-- > 0) s += x[n]; return s;"), TRIAL_OK);
}

/* At n=1, the first element alone would give a result of 0, beside which any error is huge. */
static void does_not_judge_small_sizes_by_one_supplied_element(void **state)
{
    Rig *rig = *state;
    float x[200] = {3};
    for (int i = 1; i < COUNT_OF(x); i++)
        x[i] = 3 + (float)i / 7;
    supply(rig, x, COUNT_OF(x));
    rig_open(rig, "void f(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[i] / 3 - 1; }",
             "n=200");
    assert_status(rig_verify(rig, "for (int i = 0; i < n; i++) y[i] = x[i] * (double)(1.0f / 3) - 1;", 8), TRIAL_OK);
}

static void rejects_a_compensated_sum_with_its_compensation_removed(void **state)
{
    Rig *rig = *state;
    enum { COUNT = 20000 };
    float *x = NEW_ARRAY(rig->arena, float, COUNT);
    for (int i = 0; i < COUNT; i++)
        x[i] = (i % 2 ? -1000.0F : 1000.0F) + fabsf(sinf((float)i));
    supply(rig, x, COUNT);
    rig->precise = "double s = 0; for (int i = 0; i < n; i++) s += x[i]; return s;";
    rig_open(
        rig,
        "float f(int n, const float *x) { float sum = 0, lost = 0; for (int i = 0; i < n; i++) {\n"
        "float next = sum + x[i], part = next - sum; lost += (sum - (next - part)) + (x[i] - part); sum = next; }\n"
        "return sum + lost; }",
        "n=20000");
    assert_status(rig_verify(rig, rig->precise, 8), TRIAL_OK);
    assert_status(rig_verify(rig, "float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s;", 8),
                  TRIAL_INACCURATE);
}

static void allows_a_few_ulp_and_reports_the_error(void **state)
{
    Rig *rig = *state;
    rig_open(rig, THIRDS, "n=1000");
    Trial trial = rig_measure(rig, BY_RECIPROCAL);
    assert_status(trial, TRIAL_OK);
    assert_true(trial.error > 0 && trial.error < 2e-7);
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = x[i] * 0.33333f;"), TRIAL_INACCURATE);
}

static void allows_more_under_a_tolerance(void **state)
{
    Rig *rig = *state;
    rig->request.tolerance = 1e-4;
    rig_open(rig, THIRDS, "n=1000");
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = x[i] * 0.33333f;"), TRIAL_OK);
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = x[i] * 0.333f;"), TRIAL_INACCURATE);
}

static void allows_nothing_in_exact_mode(void **state)
{
    Rig *rig = *state;
    rig->request.exact = true;
    rig_open(rig, THIRDS, "n=1000");
    assert_status(rig_measure(rig, BY_RECIPROCAL), TRIAL_WRONG);
    assert_status(rig_measure(rig, "while (n-- > 0) y[n] = x[n] / 3;"), TRIAL_OK);
}

static void holds_nan_and_infinity_to_their_places(void **state)
{
    Rig *rig = *state;
    supply(rig, (float[]){1, NAN, INFINITY, 2}, 4);
    rig_open(rig, THIRDS, "n=4");
    const char *const endings[] = {"y[1] = 0;", "y[2] = 1e38;", "y[2] = -y[2];", "y[2] = y[1];", "y[3] = 0.7f;"};
    for (int i = 0; i < COUNT_OF(endings); i++)
        assert_status(rig_measure(rig, arena_format(rig->arena, "%s%s", BY_RECIPROCAL, endings[i])), TRIAL_WRONG);
    assert_status(rig_measure(rig, arena_format(rig->arena, "%s y[1] = -y[1];", BY_RECIPROCAL)), TRIAL_OK);
}

static void does_not_let_a_huge_marker_hide_errors(void **state)
{
    rig_open(*state, "void f(int n, float *y) { for (int i = 0; i < n; i++) y[i] = i ? i : 1e30f; }", "n=100");
    assert_status(rig_measure(*state, "for (int i = 0; i < n; i++) y[i] = i ? 0 : 1e30f;"), TRIAL_WRONG);
}

static void wants_integers_equal_even_beside_floats(void **state)
{
    Rig *rig = *state;
    rig->request.tolerance = 0.5;
    rig_open(rig,
             "struct cell { long count; double mass; };\n"
             "void f(int n, struct cell *c) { for (int i = 0; i < n; i++) { c[i].count += 1000000; c[i].mass /= 3; } }",
             "n=100");
    const char *right = "for (int i = 0; i < n; i++) { c[i].count += 1000000; c[i].mass *= 1.0 / 3; }";
    assert_status(rig_measure(rig, right), TRIAL_OK);
    assert_status(rig_measure(rig, arena_format(rig->arena, "%s c[7].count++;", right)), TRIAL_WRONG);
    assert_status(rig_measure(rig, arena_format(rig->arena, "%s c[7].mass = 99;", right)), TRIAL_WRONG);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(does_not_reject_a_reordered_sum_by_lottery),
        RIG_TEST(allows_for_the_terms_of_a_sum_over_supplied_input),
        RIG_TEST(does_not_judge_small_sizes_by_one_supplied_element),
        RIG_TEST(rejects_a_compensated_sum_with_its_compensation_removed),
        RIG_TEST(allows_a_few_ulp_and_reports_the_error),
        RIG_TEST(allows_more_under_a_tolerance),
        RIG_TEST(allows_nothing_in_exact_mode),
        RIG_TEST(holds_nan_and_infinity_to_their_places),
        RIG_TEST(does_not_let_a_huge_marker_hide_errors),
        RIG_TEST(wants_integers_equal_even_beside_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
