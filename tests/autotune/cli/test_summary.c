/* The summary of a run on two devices, whose races timed the original differently. */
#include "autotune/cli/results.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

static const Device CPU = {.kind = DEVICE_CPU, .name = "Some CPU"}, GPU = {.kind = DEVICE_OPENCL, .name = "Some GPU"};

static const char *summary_of(Arena *arena, DeviceResult first, DeviceResult second)
{
    TuneResult result = {0};
    PUSH(arena, result.devices, first);
    PUSH(arena, result.devices, second);
    EntryList entries = {0};
    FOR_EACH (device, result.devices) {
        Entry entry = sample_entry(arena, 1);
        entry.seconds = device->trial.seconds;
        entry.original_won = device->original_won;
        entry.original.lower_bound = device->lower_bound;
        PUSH(arena, entries, entry);
    }
    return summary_text(arena,
                        &(Finding){&(Arguments){.program = &(Program){.name = "f"}}, result, .entries = entries});
}

static void every_ratio_is_to_the_time_that_is_shown(void **state)
{
    const char *summary = summary_of(((Workspace *)*state)->arena,
                                     (DeviceResult){.device = &CPU, .trial.seconds = 2, .original_seconds = 8},
                                     (DeviceResult){.device = &GPU, .trial.seconds = 4, .original_seconds = 12});
    assert_contains(summary, "original     8.00 s\n");
    assert_contains(summary, "2.00 s  4.00x");
    assert_contains(summary, "4.00 s  2.00x");
}

static void a_lower_bound_gives_way_to_a_time_from_a_later_race(void **state)
{
    DeviceResult stopped = {.device = &CPU,
                            .original_won = true,
                            .reason = "",
                            .trial.seconds = 6,
                            .original_seconds = 6,
                            .lower_bound = true};
    const char *summary = summary_of(((Workspace *)*state)->arena, stopped,
                                     (DeviceResult){.device = &GPU, .trial.seconds = 8, .original_seconds = 9});
    assert_contains(summary, "original     9.00 s\n");
    assert_lacks(summary, ">");
}

static void an_interval_and_a_busy_machine_are_shown(void **state)
{
    const char *summary = summary_of(
        ((Workspace *)*state)->arena,
        (DeviceResult){.device = &CPU, .trial.seconds = 2, .original_seconds = 8, .interval = {4, 3.9, 4.2, 0.95, 9}},
        (DeviceResult){
            .device = &GPU, .trial.seconds = 4, .original_seconds = 12, .interval = {3, 2, 5, 0.95, 9}, .busy = 1.5});
    assert_contains(summary, "2.00 s  4.00x (95%: 3.90 to 4.20)  the best");
    assert_contains(summary, "4.00 s  3.00x (95%: 2.00 to 5.00) against 12.0 s");
    assert_contains(summary, "The machine was busy: other programs took 1.5 processors");
}

static void a_great_loss_is_not_shown_as_zero(void **state)
{
    const char *summary = summary_of(
        ((Workspace *)*state)->arena, (DeviceResult){.device = &CPU, .trial.seconds = 20, .original_seconds = 1},
        (DeviceResult){
            .device = &GPU, .trial.seconds = 250, .original_seconds = 1, .interval = {0.004, 0.00099, 0.1, 0.95, 9}});
    assert_contains(summary, " 0.050x ");
    assert_contains(summary, " 0.0040x (95%: 0.00099 to 0.10)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(every_ratio_is_to_the_time_that_is_shown),
        WORKSPACE_TEST(a_lower_bound_gives_way_to_a_time_from_a_later_race),
        WORKSPACE_TEST(a_great_loss_is_not_shown_as_zero),
        WORKSPACE_TEST(an_interval_and_a_busy_machine_are_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
