/* What becomes of a variant that is right, and of one that goes wrong in each way. The bench must outlive them. */
#include "autotune/measure/clock.h"
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define AXPY "for (int i = 0; i < n; i++) y[i] += 2 * x[i];"

static const char SOURCE[] =
    "#define _GNU_SOURCE\n#include <stdlib.h>\n#include <unistd.h>\nvoid f(int n, float *x, float *y) {" AXPY "}\n";

static void assert_fails(Rig *rig, const char *body, TrialStatus status, const char *part)
{
    Trial trial = rig_measure(rig, body);
    assert_status(trial, status);
    assert_mentions(trial.message, part);
}

static void times_a_right_variant(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    Trial trial = rig_measure(*state, "#pragma omp parallel for\n" AXPY);
    assert_status(trial, TRIAL_OK);
    assert_true(trial.seconds > 0);
    assert_string_equal(trial.message, "");
}

static void goes_on_after_a_variant_that_dies(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    assert_fails(*state, "not C", TRIAL_BUILD_FAILED, "error");
    assert_fails(*state, "*(volatile int *)8 = 0;", TRIAL_CRASHED, "Segmentation fault");
    assert_fails(*state, "y[n + 5000] = 0;", TRIAL_CRASHED, "touching `y[6000]`");
    assert_fails(*state, "exit(0);", TRIAL_CRASHED, "exit status 0");
    assert_fails(*state, "for (;;) pause();", TRIAL_HUNG, "did not finish");
    assert_status(rig_measure(*state, AXPY), TRIAL_OK);
}

static void catches_a_wrong_or_missing_result(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    assert_status(rig_measure(*state, AXPY), TRIAL_OK);
    assert_fails(*state, "", TRIAL_WRONG, "`y[");
    assert_fails(*state, "n--;" AXPY, TRIAL_WRONG, "`y[999]`");
    assert_fails(*state, AXPY "y[3] = __builtin_nanf(\"\");", TRIAL_WRONG, "`y[3]` as nan");
}

static void catches_a_write_to_anything_else(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    assert_fails(*state, AXPY "x[5] *= 1.0000002f;", TRIAL_WRONG, "the original leaves `x` alone");
    assert_fails(*state, AXPY "y[n] = 0;", TRIAL_WRONG, "wrote outside `y`");
    assert_fails(*state, AXPY "y[-1] = 0;", TRIAL_WRONG, "wrote outside `y`");
    assert_fails(*state, "static int calls; if (calls++) x[0] = 9;" AXPY, TRIAL_WRONG, "changed `x`");
    assert_status(rig_measure(*state, AXPY), TRIAL_OK);
}

static void restores_arrays_before_every_call_and_places_them_as_malloc_does(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    assert_status(rig_measure(*state, "static float first; if (!first) first = y[0];"
                                      "if (y[0] != first || (size_t)y % 64 != 16) abort();" AXPY),
                  TRIAL_OK);
}

static void reports_a_fallback_or_an_error(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    assert_fails(*state, "context->fallbacks++;" AXPY, TRIAL_FELL_BACK, "original's code");
    assert_fails(*state, "context->on_error(context->user, \"device lost\");" AXPY, TRIAL_FELL_BACK, "device lost");
}

static void cuts_short_a_variant_that_cannot_win(void **state)
{
    Rig *rig = *state;
    rig_open(rig, SOURCE, "n=1000");
    Trial trial = bench_measure(rig->bench, rig_variant(rig, "usleep(20000);" AXPY), 1e-6, 0);
    assert_status(trial, TRIAL_CUT_SHORT);
    assert_true(trial.seconds >= 0.02);
}

static void gives_up_at_the_deadline(void **state)
{
    Rig *rig = *state;
    rig_open(rig, SOURCE, "n=1000");
    assert_status(bench_measure(rig->bench, rig_variant(rig, "pause();"), 0, clock_seconds() + 0.5), TRIAL_INTERRUPTED);
    assert_status(rig_measure(rig, AXPY), TRIAL_OK);
}

static void keeps_the_worker_out_of_reach_of_the_terminal(void **state)
{
    rig_open(*state, SOURCE, "n=1000");
    assert_status(rig_measure(*state, "if (getpgrp() == getpgid(getppid())) abort();" AXPY), TRIAL_OK);
}

static void races_finalists_and_drops_one_that_fails(void **state)
{
    Rig *rig = *state;
    rig_open(rig, SOURCE, "n=1000");
    Candidate finalists[] = {rig_variant(rig, "usleep(2000);" AXPY),
                             rig_variant(rig, "static int calls; if (++calls == 3) abort();" AXPY),
                             rig_variant(rig, AXPY)};
    Trial trials[COUNT_OF(finalists)];
    assert_true(bench_race(rig->bench, finalists, COUNT_OF(finalists), 0.2, trials) > 0);
    assert_status(trials[0], TRIAL_OK);
    assert_true(trials[0].seconds >= 0.002);
    assert_status(trials[1], TRIAL_CRASHED);
    assert_status(trials[2], TRIAL_OK);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(times_a_right_variant),
        RIG_TEST(goes_on_after_a_variant_that_dies),
        RIG_TEST(catches_a_wrong_or_missing_result),
        RIG_TEST(catches_a_write_to_anything_else),
        RIG_TEST(restores_arrays_before_every_call_and_places_them_as_malloc_does),
        RIG_TEST(reports_a_fallback_or_an_error),
        RIG_TEST(cuts_short_a_variant_that_cannot_win),
        RIG_TEST(gives_up_at_the_deadline),
        RIG_TEST(keeps_the_worker_out_of_reach_of_the_terminal),
        RIG_TEST(races_finalists_and_drops_one_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
