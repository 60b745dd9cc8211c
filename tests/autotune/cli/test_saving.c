/* When a run's entry takes the place of the config's. */
#include "autotune/cli/results.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

static Finding finding_of(Arena *arena, Entry entry, DeviceResult device, TuneStatus status)
{
    Finding finding = {.result.status = status};
    PUSH(arena, finding.result.devices, device);
    PUSH(arena, finding.entries, entry);
    const char *error = NULL;
    assert_true(save_finding(arena, "config.json", &finding, &error));
    return finding;
}

static Entry entry_with(Arena *arena, const char *set, const char *input)
{
    Invocation *invocation = NEW(arena, Invocation);
    PUSH(arena, invocation->sets, set);
    PUSH(arena, invocation->inputs, input);
    Entry entry = sample_entry(arena, 8);
    entry.invocation = invocation;
    entry.loading = arena_copy(arena, &(Loading){.obstacle = "none is needed"}, sizeof(Loading));
    return entry;
}

static bool is_written_again(Arena *arena, const char *set, const char *input)
{
    Entry stored = load_entries(arena, "config.json").items[0], entry = entry_with(arena, set, input);
    stored.loading = entry.loading;
    stored.invocation = entry_with(arena, "gain=2", "x=old.npy").invocation;
    return finding_of(arena, entry, (DeviceResult){.stored = &stored}, TUNE_DONE).is_saved[0];
}

static void a_winner_that_holds_on_other_inputs_is_recorded_with_them(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_entry(arena, "config.json", sample_entry(arena, 8));
    assert_false(is_written_again(arena, "gain=2", "x=./old.npy"));
    assert_true(is_written_again(arena, "gain=3", "x=old.npy"));
    assert_true(is_written_again(arena, "gain=2", "x=new.npy"));
}

static void an_interrupted_run_gives_way_to_a_faster_entry_unless_that_has_failed(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = sample_entry(arena, 8);
    entry.seconds = 1;
    add_entry(arena, "config.json", entry);
    entry.seconds = 2;
    finding_of(arena, entry, (DeviceResult){0}, TUNE_INTERRUPTED);
    assert_true(load_entries(arena, "config.json").items[0].seconds == 1);
    finding_of(arena, entry, (DeviceResult){.stored_failed = true}, TUNE_INTERRUPTED);
    assert_true(load_entries(arena, "config.json").items[0].seconds == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_winner_that_holds_on_other_inputs_is_recorded_with_them),
        WORKSPACE_TEST(an_interrupted_run_gives_way_to_a_faster_entry_unless_that_has_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
