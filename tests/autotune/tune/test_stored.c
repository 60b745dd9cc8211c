/* What keeps an entry's times from holding for a new run. */
#include "autotune/cli/results.h"
#include "autotune/tune/stored.h"
#include "tests/support/stand_in.h"
#include "tests/support/workspace.h"

static Entry entry_for(Arena *arena, const Fixture *fixture)
{
    TuneResult result = {.original_text = ""};
    PUSH(arena, result.devices, (DeviceResult){.device = fixture->request.devices.items, .original_won = true});
    return entries_of(arena, &fixture->request, &result, NULL).items[0];
}

#define assert_change(edit, cause)                                                                                     \
    do {                                                                                                               \
        Entry edited = entry;                                                                                          \
        edited.edit;                                                                                                   \
        assert_string_equal(stored_change(arena, &edited, &fixture->request, fixture->request.devices.items), cause);  \
    } while (0)

static void each_change_is_named(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Fixture *fixture = fixture_new(arena, TWICE(""));
    Entry entry = entry_for(arena, fixture);
    assert_null(stored_change(arena, &entry, &fixture->request, fixture->request.devices.items));

    StringList flags = {0};
    PUSH(arena, flags, "-O3");
    assert_change(device.name = "other", "the device has");
    assert_change(device.driver = "other", "the device has");
    assert_change(device.threads++, "the number of threads has");
    assert_change(compiler = "other", "the compiler has");
    assert_change(flags = flags, "the compiler's flags have");
    assert_change(math = "exact", "the settings have");
    assert_change(goal.cold = true, "the settings have");
    assert_change(whet = "0.0.1", "whet's version has");

    fixture_import(fixture, "/* Moved down. */\n" TWICE(""), "n=1024");
    assert_null(stored_change(arena, &entry, &fixture->request, fixture->request.devices.items));
    assert_change(parameters.items[1].elements++, "the arguments have");
    fixture_import(fixture, TWICE("    if (n < 0) return;\n"), "n=1024");
    assert_change(line++, "the function has");
}

static void nearer_sizes_are_those_with_a_smaller_ratio(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Fixture *fixture = fixture_new(arena, TWICE(""));
    Entry entry = entry_for(arena, fixture);
    const Arguments *arguments = fixture->request.arguments;
    assert_true(stored_distance(&entry, arguments) == 0);
    entry.sizes.items[0].value = 4000;
    double larger = stored_distance(&entry, arguments);
    entry.sizes.items[0].value = 10;
    double smaller = stored_distance(&entry, arguments);
    entry.sizes.items[0].name = "m";
    assert_true(0 < larger && larger < smaller && smaller < stored_distance(&entry, arguments));
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(each_change_is_named),
                                       WORKSPACE_TEST(nearer_sizes_are_those_with_a_smaller_ratio)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
