/* Who wins under each objective, and where the reported figures come from. Rivals differ a hundredfold. */
#include "autotune/measure/worker.h"
#include "tests/support/stand_in.h"
#include "tests/support/workspace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPIN(count) "for (volatile int again = 0; again < " count "; again++) {}"

static void end_the_luck(void)
{
    write_file("unlucky", "");
}

/* The original and the variant differ in what they leave in `work`. */
static Fixture *with_a_lucky_variant(Arena *arena)
{
    Fixture *fixture =
        fixture_new(arena, "#include <unistd.h>\n"
                           "void twice(int n, const int *x, int *y)\n{\n    int work = 100000;\n"
                           "    for (int i = 0; i < n; i++)\n        " STATEMENT "\n    " SPIN("work") "\n}\n");
    fixture_offer(fixture, 1, "{ " STATEMENT " if (!i) work = access(\"unlucky\", F_OK) ? 0 : 10000000; }");
    fixture->request.forced = false;
    return fixture;
}

static void a_lead_that_ends_with_the_race_claims_nothing(void **state)
{
    Fixture *fixture = with_a_lucky_variant(((Workspace *)*state)->arena);
    DeviceResult result = fixture_tune(fixture).devices.items[0];
    assert_false(result.original_won);
    assert_true(result.interval.pairs >= 2 && result.interval.speedup > 2);
    assert_true(result.interval.low <= result.interval.speedup && result.interval.speedup <= result.interval.high);

    fixture->interrupt_at = "measuring the gain";
    fixture->stop = end_the_luck;
    result = fixture_tune(fixture).devices.items[0];
    assert_true(result.original_won);
    assert_contains(result.reason, "the best variant ran at 0.");
}

static void spoil_the_first_duel(void *user, const TuneEvent *event)
{
    (void)user;
    if (event->kind != EVENT_STAGE)
        return;
    unlink("unlucky");
    if (!strcmp(event->message, "measuring the gain") && !file_exists("spoilt")) {
        end_the_luck();
        write_file("spoilt", "");
    }
}

static void a_burst_of_load_in_the_duel_does_not_lose_the_winner(void **state)
{
    Fixture *fixture = with_a_lucky_variant(((Workspace *)*state)->arena);
    fixture->request.report = spoil_the_first_duel;
    assert_int_equal(winning_kind(fixture_tune(fixture)), 1);
    assert_true(file_exists("spoilt"));
}

static void the_most_accurate_variant_within_the_slowdown_wins(void **state)
{
    Fixture *fixture =
        fixture_new(((Workspace *)*state)->arena, "void twice(int n, const float *x, float *y)\n{\n"
                                                  "    for (int i = 0; i < n; i++)\n        " STATEMENT "\n}\n");
    fixture_offer(fixture, 1, "y[i] = 2.002f * x[i];");
    fixture_offer(fixture, 2, "y[i] = 2.0002f * x[i];");
    fixture_offer(fixture, 3, "{ " SPIN("300") STATEMENT " }");
    fixture->request.tolerance = 0.01;
    fixture->request.goal = (Goal){.objective = OBJECTIVE_ACCURACY, .slowdown = 1e6};
    assert_int_equal(winning_kind(fixture_tune(fixture)), 3);

    fixture->request.goal.slowdown = 10;
    TuneResult result = fixture_tune(fixture);
    assert_int_equal(winning_kind(result), 2);
    assert_float_equal(result.devices.items[0].trial.error, 1e-4, 1e-5);
}

/* The function itself moves the counter, by what it leaves in `used`. */
static const char METERED[] =
    "#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
    "static void use(long microjoules)\n{\n"
    "    char digits[24] = {0};\n"
    "    int counter = open(\"powercap/intel-rapl:0/energy_uj\", O_RDWR);\n"
    "    if (pread(counter, digits, 20, 0) > 0)\n"
    "        (void)!pwrite(counter, digits, sprintf(digits, \"%20ld\", atol(digits) + microjoules), 0);\n"
    "    close(counter);\n}\n"
    "void twice(int n, const int *x, int *y)\n{\n    long used = 100000;\n"
    "    for (int i = 0; i < n; i++)\n        " STATEMENT "\n    use(used);\n}\n";

static void under_energy_a_slow_and_frugal_variant_wins(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_false(mkdir("powercap", 0777) || mkdir("powercap/intel-rapl:0", 0777));
    write_file("powercap/intel-rapl:0/name", "package-0\n");
    write_file("powercap/intel-rapl:0/energy_uj", "0");
    setenv("WHET_POWERCAP", "powercap", true);
    const char *error = NULL;
    Fixture *fixture = fixture_new(arena, METERED);
    fixture_offer(fixture, 1, "{ " SLOW_STATEMENT " used = 100; }");
    fixture_offer(fixture, 2, STATEMENT);
    fixture->request.forced = false;
    fixture->request.goal.objective = OBJECTIVE_ENERGY;
    fixture->request.meter = meter_open(arena, fixture->request.devices, true, &error);
    TuneResult result = fixture_tune(fixture);
    meter_close(fixture->request.meter);
    assert_int_equal(winning_kind(result), 1);
    const DeviceResult *winner = &result.devices.items[0];
    assert_true(winner->trial.joules > 0 && winner->original_joules > 10 * winner->trial.joules);
    assert_true(winner->energy_interval.speedup > 10 && winner->interval.speedup < 1);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_lead_that_ends_with_the_race_claims_nothing),
        WORKSPACE_TEST(a_burst_of_load_in_the_duel_does_not_lose_the_winner),
        WORKSPACE_TEST(the_most_accurate_variant_within_the_slowdown_wins),
        WORKSPACE_TEST(under_energy_a_slow_and_frugal_variant_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
