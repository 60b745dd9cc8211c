/* The winner's check finds what a trial cannot: each faulty variant here passes at the tuned sizes. */
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define DOUBLING "for (int i = 0; i < n; i++) y[i] = 2 * x[i];"

static const char SOURCE[] = "void f(int n, const float *x, float *y) {" DOUBLING "}\n";

static void assert_caught(Rig *rig, const char *body, int edge, TrialStatus status, const char *part)
{
    assert_status(rig_measure(rig, body), TRIAL_OK);
    Verdict verdict = rig_verify(rig, body, edge);
    assert_status(verdict, status);
    assert_mentions(verdict.message, part);
}

static void passes_a_right_variant_that_falls_back_at_small_sizes(void **state)
{
    rig_open(*state, SOURCE, "n=4096");
    Verdict verdict = rig_verify(*state, "context->fallbacks += n < 100;" DOUBLING, 8);
    assert_status(verdict, TRIAL_OK);
    assert_true(verdict.checks > 20);
    assert_int_equal(verdict.skipped.count, 0);
}

static void finds_faults_at_other_sizes(void **state)
{
    rig_open(*state, SOURCE, "n=4096");
    assert_caught(*state, "y[0] = 2 * x[0];" DOUBLING, 1, TRIAL_CRASHED, "at n=0");
    assert_caught(*state, "n -= n % 4;" DOUBLING, 1, TRIAL_WRONG, "at n=1,");
    assert_caught(*state, "n -= n == 49;" DOUBLING, 48, TRIAL_WRONG, "at n=49");
    assert_caught(*state, "n -= n > 4000 && n % 2;" DOUBLING, 1, TRIAL_WRONG, "at n=4093");
}

static void finds_a_read_just_outside_either_end(void **state)
{
    rig_open(*state, SOURCE, "n=4096");
    assert_caught(*state, "if (n > 9) (void)*(volatile float *)&x[n];" DOUBLING, 1, TRIAL_CRASHED, "`x[15]`");
    assert_caught(*state, "(void)*(volatile float *)&x[-1];" DOUBLING, 1, TRIAL_CRASHED, "`x[-1]`");
}

static void finds_a_variant_that_remembers_its_inputs(void **state)
{
    rig_open(*state, SOURCE, "n=4096");
    assert_caught(*state, DOUBLING "static float kept; if (n == 4096) y[0] = kept = kept ? kept : y[0];", 1,
                  TRIAL_WRONG, "at n=4096");
}

static void varies_each_size_apart_from_the_others(void **state)
{
    Rig *rig = *state;
    PUSH(rig->arena, rig->arguments.sets, "m=64");
    rig_open(
        rig,
        "void f(int m, int n, int *a) { for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) a[i * n + j] = i; }",
        "n=64");
    assert_caught(rig, "for (int i = 0; i < m * n; i++) a[i] = i / m;", 1, TRIAL_WRONG, "m=1, n=21");
}

static void skips_sizes_at_which_the_original_faults(void **state)
{
    const char *body = "if (n == 0) __builtin_trap();" DOUBLING;
    Rig *rig = *state;
    rig_open(rig, arena_format(rig->arena, "void f(int n, const float *x, float *y) { %s }", body), "n=100");
    Verdict verdict = rig_verify(rig, body, 1);
    assert_status(verdict, TRIAL_OK);
    assert_int_equal(verdict.skipped.count, 1);
    assert_mentions(verdict.skipped.items[0], "at n=0, the original crashed");
}

static void skips_inputs_on_which_rounding_alone_decides(void **state)
{
    /* At n=2 the pivot is 0 but for rounding, in every precision. A fused multiply-add finds what is left of it. */
    Rig *rig = *state;
    rig_open(
        rig,
        "void f(int n, double *y) { for (int i = 0; i < n; i++) y[i] = 1 / ((i + 1) / 3.0 * 3 - (i + 1) + (n != 2)); }",
        "n=40");
    Verdict verdict = rig_verify(
        rig, "for (int i = 0; i < n; i++) y[i] = n != 2 ? 1 : 1 / __builtin_fma((i + 1) / 3.0, 3, -(i + 1));", 8);
    assert_status(verdict, TRIAL_OK);
    assert_int_equal(verdict.skipped.count, 1);
    assert_mentions(verdict.skipped.items[0], "at n=2, the original gives a result that rounding alone decides");
    assert_caught(rig, "for (int i = 0; i < n; i++) y[i] = n == 1 || n == 2 ? __builtin_inf() : 1;", 8, TRIAL_WRONG,
                  "at n=1,");
}

/* NaN makes long double so slow that singular inputs are the likeliest to have no precise run. */
static void skips_singular_inputs_without_a_precise_run(void **state)
{
    Rig *rig = *state;
    rig->precise = "if (n == 2) __builtin_trap(); for (int i = 0; i < n; i++) y[i] = 1;";
    rig_open(
        rig,
        "void f(int n, double *y) { for (int i = 0; i < n; i++) y[i] = 1 / ((i + 1) / 3.0 * 3 - (i + 1) + (n != 2)); }",
        "n=40");
    Verdict verdict = rig_verify(rig, "for (int i = 0; i < n; i++) y[i] = n != 2 ? 1 : 1e16;", 8);
    assert_status(verdict, TRIAL_OK);
    assert_mentions(verdict.skipped.items[0], "at n=2, the original gives a result that rounding alone decides");
    assert_caught(rig, "for (int i = 0; i < n; i++) y[i] = n == 3 ? 2 : 1;", 8, TRIAL_WRONG, "at n=3,");
}

static void skips_inputs_on_which_rounding_decides_where_infinity_starts(void **state)
{
    rig_open(*state,
             "void f(int n, double *y)"
             "{ for (int i = 0; i < n; i++) y[i] = 1 / ((i + 2) / 3.0 * 3 - (i + 2) + (n != 2)); }",
             "n=16");
    Verdict verdict =
        rig_verify(*state, "for (int i = 0; i < n; i++) y[i] = n == 2 && i == 0 ? __builtin_inf() : 1;", 8);
    assert_status(verdict, TRIAL_OK);
    assert_mentions(verdict.skipped.items[0], "at n=2, the original gives a result that rounding alone decides");
}

static void skips_inputs_whose_equal_numbers_cancel(void **state)
{
    Rig *rig = *state;
    double thirds[41];
    for (int i = 0; i < COUNT_OF(thirds); i++)
        thirds[i] = 1 / 3.0;
    rig->arguments.inputs = WORDS(arena_format(rig->arena, "x=%s", rig_write_npy(rig, "x.npy", "<f8", thirds, 41)));
    rig_open(rig,
             "void f(int n, const double *x, double *y)"
             "{ for (int i = 0; i < n; i++) y[i] = 1 / (x[i] * x[i] - x[i + 1] * x[i + 1] + (n != 17)); }",
             "n=40");
    Verdict verdict = rig_verify(
        rig, "for (int i = 0; i < n; i++) y[i] = n != 17 ? 1 : 1 / __builtin_fma(x[i], x[i], -x[i + 1] * x[i + 1]);",
        16);
    assert_status(verdict, TRIAL_OK);
    assert_mentions(verdict.skipped.items[0], "at n=17, the original gives a result that rounding alone decides");
    assert_caught(rig, "for (int i = 0; i < n; i++) y[i] = n == 15 ? 1.001 : 1;", 16, TRIAL_WRONG, "at n=15,");
}

static void keeps_supplied_subscripts_and_the_sizes_tied_to_them(void **state)
{
    Rig *rig = *state;
    const char *path = rig_write_npy(rig, "index.npy", "<i4", (int[]){49, 0, 7}, 3);
    rig->arguments.inputs = WORDS(arena_format(rig->arena, "index=%s", path));
    rig->arguments.extents = WORDS("table=bins");
    PUSH(rig->arena, rig->arguments.sets, "bins=50");
    const char *body = "for (int i = 0; i < bins; i++) table[i] = i; for (int i = 0; i < n; i++) table[index[i]] += 1;";
    rig_open(rig, arena_format(rig->arena, "void f(int n, int bins, const int *index, float *table) { %s }", body),
             "n=3");
    Verdict verdict = rig_verify(
        rig, arena_format(rig->arena, "if (n != 3 || bins != 50 || *index != 49) __builtin_trap(); %s", body), 8);
    assert_status(verdict, TRIAL_OK);
    assert_int_equal(verdict.skipped.count, 0);
    assert_int_equal(verdict.checks, 2);
}

static void says_what_it_had_no_time_for(void **state)
{
    Rig *rig = *state;
    rig_open(rig, SOURCE, "n=4096");
    Verdict verdict = bench_verify(rig->bench, rig_variant(rig, DOUBLING), NULL, 0, 0);
    assert_status(verdict, TRIAL_OK);
    assert_int_equal(verdict.checks, 3);
    assert_mentions(verdict.skipped.items[0], "for lack of time");
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(passes_a_right_variant_that_falls_back_at_small_sizes),
        RIG_TEST(finds_faults_at_other_sizes),
        RIG_TEST(finds_a_read_just_outside_either_end),
        RIG_TEST(finds_a_variant_that_remembers_its_inputs),
        RIG_TEST(varies_each_size_apart_from_the_others),
        RIG_TEST(skips_sizes_at_which_the_original_faults),
        RIG_TEST(skips_inputs_on_which_rounding_alone_decides),
        RIG_TEST(skips_singular_inputs_without_a_precise_run),
        RIG_TEST(skips_inputs_on_which_rounding_decides_where_infinity_starts),
        RIG_TEST(skips_inputs_whose_equal_numbers_cancel),
        RIG_TEST(keeps_supplied_subscripts_and_the_sizes_tied_to_them),
        RIG_TEST(says_what_it_had_no_time_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
