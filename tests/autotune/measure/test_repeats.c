/* How many samples a timing takes, on a made-up clock. */
#include "autotune/measure/median.h"
#include "autotune/measure/repeats.h"
#include "tests/support/workspace.h"

typedef struct {
    Repeat ending;
    int count;
    double elapsed;
} Taken;

/* Calls take 2 ms, and up to `spread` of that more. */
static Taken take(Timing timing, double spread)
{
    Repeats repeats = {0};
    Taken taken = {.ending = REPEAT_AGAIN};
    timing.seconds = 0.1;
    while (taken.ending == REPEAT_AGAIN) {
        double sample = 2e-3 * (1 + spread * (taken.count++ * 7 % 11) / 10);
        taken.ending = repeats_add(&repeats, timing, sample, taken.elapsed += sample);
    }
    return taken;
}

static void noise_gets_more_samples_but_not_without_end(void **state)
{
    (void)state;
    Taken steady = take((Timing){0}, 0.001), usual = take((Timing){0}, 0.15), noisy = take((Timing){0}, 1);
    assert_true(steady.elapsed < 0.04 && steady.count >= 5);
    assert_true(usual.elapsed > 0.1 && usual.elapsed < 0.11);
    assert_true(noisy.elapsed > 0.2 && noisy.elapsed < 0.26);
    assert_int_equal(noisy.ending, REPEAT_ENOUGH);
}

static void a_variant_that_is_behind_gets_no_more_for_its_noise(void **state)
{
    (void)state;
    Taken behind = take((Timing){.to_beat = 2e-3}, 1), hopeless = take((Timing){.to_beat = 1e-3}, 1);
    assert_true(behind.ending == REPEAT_ENOUGH && behind.elapsed < 0.11);
    assert_true(hopeless.ending == REPEAT_HOPELESS && hopeless.elapsed < 0.03);
}

static void an_energy_counter_gets_its_time(void **state)
{
    (void)state;
    Taken taken = take((Timing){.least_seconds = 2}, 0);
    assert_true(taken.elapsed >= 2 && taken.count > MAX_SAMPLES);
}

/* The first calls take 8 ms, and the others 0.2 ms. */
static double turn_after_stall(double usual, int stalled)
{
    Repeats repeats = {0};
    Timing timing = {.seconds = 0.01, .usual = usual, .brief = true};
    double elapsed = 0;
    for (Repeat repeat = REPEAT_AGAIN; repeat == REPEAT_AGAIN;) {
        double sample = repeats.count < stalled ? 8e-3 : 2e-4;
        repeat = repeats_add(&repeats, timing, sample, elapsed += sample);
    }
    assert_true(elapsed < 0.16);
    return median(repeats.samples, repeats.count);
}

static void a_turn_waits_out_a_stall_but_not_for_ever(void **state)
{
    (void)state;
    assert_true(turn_after_stall(0, 6) == 8e-3);
    assert_true(turn_after_stall(2e-4, 6) == 2e-4);
    assert_true(turn_after_stall(2e-4, 1000) == 8e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(noise_gets_more_samples_but_not_without_end),
                                       cmocka_unit_test(a_variant_that_is_behind_gets_no_more_for_its_noise),
                                       cmocka_unit_test(a_turn_waits_out_a_stall_but_not_for_ever),
                                       cmocka_unit_test(an_energy_counter_gets_its_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
