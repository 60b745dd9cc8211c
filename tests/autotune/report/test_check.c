/* When a timing counts against an entry, and which device an entry is run on. */
#include "autotune/report/check.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

static const char *loss(Arena *arena, double recorded, double low, double high, bool as_tuned)
{
    Entry entry = sample_entry(arena, 10);
    entry.seconds = entry.original.seconds / recorded;
    return loss_of_speed(&entry, (Ratio){{(low + high) / 2, low, high, 0.95, 20}, false}, as_tuned);
}

static void only_a_clear_loss_counts(void **state)
{
    assert_null(loss(*state, 3, 2.8, 3.1, true));
    assert_null(loss(*state, 1.1, 0.7, 1.05, true));
    assert_contains(loss(*state, 1.1, 0.98, 1.02, false), "no longer 3% faster");
}

static void half_the_gain_is_owed_only_where_it_was_tuned(void **state)
{
    assert_null(loss(*state, 10, 4, 5.1, true));
    assert_contains(loss(*state, 10, 4, 4.9, true), "less than half");
    assert_null(loss(*state, 10, 4, 4.9, false));
}

static void a_variant_that_never_beat_the_original_need_not_now(void **state)
{
    assert_null(loss(*state, 0.5, 0.4, 0.6, true));
    assert_non_null(loss(*state, 0.5, 0.1, 0.2, true));
}

static void an_original_that_was_stopped_shows_no_loss(void **state)
{
    Entry entry = sample_entry(*state, 10);
    assert_null(loss_of_speed(&entry, (Ratio){{.speedup = 1}, true}, true));
}

static void a_processor_runs_what_it_has_the_instructions_for(void **state)
{
    Machine machine = {.arena = *state};
    Entry entry = sample_entry(*state, 10);
    const char *absence = NULL;
    entry.device.instructions = "";
    const Device *device = machine_device(&machine, &entry, &absence);
    assert_non_null(device);
    assert_false(is_tuned_for(&entry, device));
    entry.device.name = device->name;
    entry.device.instructions = device->instructions;
    assert_true(is_tuned_for(&entry, device));

    entry.device.instructions = "some_extension";
    assert_null(machine_device(&machine, &entry, &absence));
    assert_string_equal(absence, "it needs some_extension, which this processor lacks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_a_clear_loss_counts),
        ARENA_TEST(half_the_gain_is_owed_only_where_it_was_tuned),
        ARENA_TEST(a_variant_that_never_beat_the_original_need_not_now),
        ARENA_TEST(an_original_that_was_stopped_shows_no_loss),
        ARENA_TEST(a_processor_runs_what_it_has_the_instructions_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
