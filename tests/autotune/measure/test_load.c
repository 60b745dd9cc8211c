/* Others' share of the processors. More load on the machine only makes these hold better. */
#include "autotune/measure/clock.h"
#include "autotune/measure/load.h"
#include "tests/support/workspace.h"

#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void what_whet_did_not_use_is_others(void **state)
{
    (void)state;
    assert_true(load_of_others((Load){10, 100, 5}, (Load){14, 108, 11}) == 0.5);
    assert_true(load_of_others((Load){10, 100, 5}, (Load){14, 106, 12}) == 0);
    assert_true(load_of_others((Load){10, 100, 5}, (Load){10.5, 101, 5}) == 0);
}

static void spare_processors_absorb_some_load(void **state)
{
    (void)state;
    assert_false(load_disturbs(0.1, 2, 2));
    assert_true(load_disturbs(0.8, 2, 2));
    assert_false(load_disturbs(3, 4, 16));
    assert_true(load_disturbs(10, 1, 16));
}

static void a_stranger_counts_as_others_and_the_worker_as_whet(void **state)
{
    (void)state;
    pid_t spinner = fork();
    if (spinner == 0)
        for (alarm(120);;)
            clock_seconds();
    clockid_t its_clock = 0;
    assert_int_equal(clock_getcpuclockid(spinner, &its_clock), 0);
    Load before = load_now(0), with_worker = load_now(spinner);
    for (struct timespec used = {0}; used.tv_sec < 1 && clock_gettime(its_clock, &used) == 0;)
        usleep(50 * 1000);
    Load after = load_now(0), worker_after = load_now(spinner);
    kill(spinner, SIGKILL);
    waitpid(spinner, NULL, 0);
    if (after.busy == 0)
        skip(); /* some sandboxes keep no accounts */
    assert_true((after.busy - before.busy) - (after.own - before.own) > 0.5);
    assert_true(worker_after.own - with_worker.own > 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_whet_did_not_use_is_others),
                                       cmocka_unit_test(spare_processors_absorb_some_load),
                                       cmocka_unit_test(a_stranger_counts_as_others_and_the_worker_as_whet)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
