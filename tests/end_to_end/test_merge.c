/* `whet merge`, and other writers that share a config. */
#include "ast/import/import.h"
#include "autotune/record/description.h"
#include "autotune/record/spelling.h"
#include "tests/support/project.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SOURCE "void scale(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n"

/* Writes the source, and gives an entry that fits it. */
static Entry entry_for(Arena *arena, const char *source, const char *machine, double seconds)
{
    write_file("kernel.c", source);
    const char *error = NULL;
    Entry entry = sample_entry(arena, 10);
    entry.hash = written_hash(arena, import_program(arena, &(ImportRequest){.path = "kernel.c"}, &error));
    entry.device.name = machine;
    entry.seconds = seconds;
    return entry;
}

static void edit_file(Workspace *workspace, const char *path, const char *old, const char *replacement)
{
    write_file(path, replaced(workspace->arena, read_file(workspace, path), old, replacement));
}

static void paths_are_rebased_and_unknown_members_kept(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    assert_false(mkdir("a", 0777) || mkdir("a/deep", 0777) || mkdir("out", 0777));
    Entry first = entry_for(arena, SOURCE, "First", 1);
    PUSH(arena, first.flags, "-Iinclude");
    PUSH(arena, first.links, "caf\xe9.o");
    add_entry(arena, "a/deep/a.json", first);
    add_entry(arena, "b.json", entry_for(arena, SOURCE, "Second", 2));
    edit_file(workspace, "a/deep/a.json", "\"hash\"", "\"later\": [\"../x\", 1.5], \"hash\"");
    edit_file(workspace, "a/deep/a.json", "\"entries\"", "\"team\": \"red\", \"entries\"");
    edit_file(workspace, "b.json", "\"entries\"", "\"team\": \"blue\", \"entries\"");

    Ran ran = run_expecting(workspace, 0, "whet merge a/deep/a.json b.json -o out/all.json");
    assert_string_equal(ran.out, "out/all.json has 2 entries: 2 added, 0 replaced\n");
    assert_string_equal(ran.err, "whet: b.json: left out its \"team\", since an earlier config has another\n");
    const char *merged = read_file(workspace, "out/all.json");
    assert_contains(merged, "\"../x\"");
    assert_contains(merged, "\"team\": \"red\"");
    EntryList entries = load_entries(arena, "out/all.json");
    assert_string_equal(entries.items[0].source, "kernel.c");
    assert_string_equal(entries.items[1].source, "kernel.c");
    assert_string_equal(entries.items[0].flags.items[0], "-Iinclude");
    assert_string_equal(entries.items[0].links.items[0], "caf\xe9.o");
    assert_string_equal(entries.items[0].loops.items[0].place.file, "include/helper.h");
    assert_true(entries.items[0].sequence < entries.items[1].sequence);

    run_expecting(workspace, 0, "whet merge b.json out/all.json a/deep/a.json -o out/all.json");
    assert_string_equal(read_file(workspace, "out/all.json"), merged);
    assert_string_equal(list_folder(workspace, "out"), "all.json ");
}

static void a_config_that_was_copied_from_its_project_finds_the_source(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "all.json", entry_for(arena, SOURCE, "Here", 1));
    add_entry(arena, "config.json", entry_for(arena, SOURCE, "There", 1));
    assert_false(mkdir("fetched", 0777) || rename("config.json", "fetched/config.json"));
    assert_contains(run_expecting(workspace, 0, "whet merge all.json fetched/config.json -o one.json").err,
                    "there is no fetched/kernel.c, so its paths are taken to start at the folder of one.json");
    assert_true(conforms_to_schema(workspace, "one.json"));
    assert_string_equal(load_entries(arena, "one.json").items[1].source, "kernel.c");

    write_file("fetched/kernel.c", SOURCE);
    assert_contains(run_expecting(workspace, 0, "whet merge all.json fetched/config.json -o two.json").err,
                    "`scale` is in both kernel.c and fetched/kernel.c");
    assert_string_equal(run_expecting(workspace, 0, "whet merge fetched/config.json --keep-paths -o all.json").err, "");
    assert_string_equal(read_file(workspace, "all.json"), read_file(workspace, "one.json"));
}

static void assert_takes(Workspace *workspace, const char *inputs, double seconds, const char *message)
{
    remove("out.json");
    assert_contains(
        run_expecting(workspace, 0, arena_format(workspace->arena, "whet merge %s -o out.json", inputs)).err, message);
    EntryList entries = load_entries(workspace->arena, "out.json");
    assert_int_equal(entries.count, 1);
    assert_true(entries.items[0].seconds == seconds);
}

static void of_two_with_one_key_the_fitting_then_the_faster_then_the_later_stays(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "stale.json", entry_for(arena, replaced(arena, SOURCE, "2", "3"), "Same", 1));
    add_entry(arena, "fast.json", entry_for(arena, SOURCE, "Same", 2));
    add_entry(arena, "slow.json", entry_for(arena, SOURCE, "Same", 3));
    Entry exact = entry_for(arena, SOURCE, "Same", 4);
    exact.math = "exact";
    add_entry(arena, "exact.json", exact);

    assert_takes(workspace, "slow.json stale.json", 3,
                 "`scale` on Same with n=10: took the entry of slow.json over that of stale.json: only it fits");
    assert_takes(workspace, "stale.json slow.json", 3, "only it fits");
    assert_takes(workspace, "fast.json slow.json", 2, "it is faster");
    assert_takes(workspace, "slow.json fast.json", 2, "it is faster");
    assert_takes(workspace, "fast.json exact.json", 4, "their settings");
    assert_takes(workspace, "exact.json fast.json", 2, "named later");
    assert_contains(run_expecting(workspace, 0, "whet merge exact.json out.json -o out.json").out, "0 replaced");
    assert_contains(run_expecting(workspace, 0, "whet merge exact.json -o out.json").out, "1 replaced");
    assert_false(remove("kernel.c"));
    assert_takes(workspace, "slow.json stale.json", 1, "different versions of the function");
}

static Entry loadable(Arena *arena, const char *machine, double seconds, const char *usual)
{
    Entry entry = entry_for(arena, SOURCE, machine, seconds);
    const char *error = NULL;
    const Program *program = import_program(arena, &(ImportRequest){.path = "kernel.c"}, &error);
    entry.loading = describe_loading(arena, program, entry.flags, (const long[]){10, 0}, (const char *[]){usual, NULL});
    return entry;
}

static void speed_does_not_cost_what_libwhet_needs(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "old.json", entry_for(arena, SOURCE, "Same", 1));
    add_entry(arena, "plain.json", loadable(arena, "Same", 2, NULL));
    add_entry(arena, "ten.json", loadable(arena, "Same", 3, "10"));
    add_entry(arena, "five.json", loadable(arena, "Other", 4, "5"));
    assert_takes(workspace, "plain.json old.json", 2, "only it can be called through libwhet");
    assert_takes(workspace, "old.json plain.json", 2, "only it can be called through libwhet");
    assert_takes(workspace, "plain.json ten.json", 3, "defaults");
    assert_contains(run_expecting(workspace, 0, "whet merge five.json -o ten.json").err,
                    "from ten.json, has another default for `n` than the latest entry, from five.json");
}

static void entries_that_emit_will_not_use_are_kept_and_reported(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "a.json", entry_for(arena, replaced(arena, SOURCE, "2", "3"), "Old", 1));
    Entry loose = entry_for(arena, SOURCE, "Same", 1), narrow = loose;
    loose.tolerance = 0.5;
    narrow.device.instructions = "";
    add_entry(arena, "a.json", loose);
    add_entry(arena, "b.json", narrow);
    Ran ran = run_expecting(workspace, 0, "whet merge a.json b.json -o out.json");
    assert_contains(ran.out, "3 entries");
    assert_string_equal(ran.err,
                        "whet: `scale` on Old with n=10, from a.json, is stale: it is for another version of "
                        "kernel.c than today's\nwhet: `scale` on Same with n=10, from a.json, has other settings "
                        "than the latest entry, from b.json, so whet emit leaves it out\n");
    assert_false(remove("kernel.c"));
    assert_contains(run_expecting(workspace, 0, "whet merge a.json b.json -o blind.json").err,
                    "on Old with n=10, from a.json, is for another version of the function than the latest entry");
}

static void bad_input_or_a_full_disk_changes_nothing(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "a.json", entry_for(arena, SOURCE, "First", 1));
    add_entry(arena, "b.json", entry_for(arena, SOURCE, "Second", 1));
    const char *before = read_file(workspace, "a.json");
    write_file("torn.json", arena_string(arena, before, 100));
    write_file("newer.json", replaced(arena, before, "\"format\": 1", "\"format\": 2"));
    static const char *const CASES[][2] = {
        {"whet merge -o a.json", "CONFIG.json... is missing"},
        {"whet merge a.json b.json", "with -o CONFIG.json"},
        {"whet merge b.json gone.json -o a.json", "gone.json: cannot read"},
        {"whet merge b.json torn.json -o new.json", "torn.json:"},
        {"whet merge b.json newer.json -o a.json", "from a newer whet"},
        {"whet merge a.json -o kernel.c", "kernel.c:1:"},
        {"whet merge a.json -o nowhere/a.json", "cannot write"},
    };
    for (int index = 0; index < COUNT_OF(CASES); index++)
        assert_contains(run_expecting(workspace, 2, CASES[index][0]).err, CASES[index][1]);
    assert_contains(run_expecting(workspace, 1, "prlimit --fsize=1000 whet merge b.json -o a.json").err,
                    "a.json: cannot write: File too large");
    write_file("kernel.c", arena_format(arena, "%s%2000s", SOURCE, ""));
    assert_contains(run_expecting(workspace, 1, "prlimit --fsize=1000 whet emit b.json -o tuned.c").err,
                    "File too large");
    assert_string_equal(read_file(workspace, "a.json"), before);
    assert_string_equal(list_folder(workspace, "."), "a.json b.json kernel.c newer.json torn.json ");
}

static void two_tunings_and_a_merge_at_once_all_land_and_are_emitted(void **state)
{
    Workspace *workspace = project_create(state);
    Arena *arena = workspace->arena;
    Entry other = sample_entry(arena, 10);
    other.source = "src/kernel.c";
    add_entry(arena, "other.json", other);
    static const char *const COMMANDS[] = {
        ("env OMP_WAIT_POLICY=passive " TUNE_DOT "--device cpu --evaluations 1" FLAGS),
        ("whet tune src/kernel.c --function weighted_dot --set n=10 --device opencl --evaluations 1" FLAGS),
        "whet merge other.json -o config.json"};
    pid_t writers[COUNT_OF(COMMANDS)];
    for (int index = 0; index < COUNT_OF(COMMANDS); index++)
        writers[index] = start_command(workspace, COMMANDS[index], -1);
    for (int index = 0; index < COUNT_OF(COMMANDS); index++)
        assert_int_equal(finish_command(workspace, writers[index]).status, 0);
    assert_int_equal(load_entries(arena, "config.json").count, 3);

    run_expecting(workspace, 0, "whet emit config.json -o tuned.c -- -Iinclude -DNDEBUG");
    assert_contains(read_file(workspace, "tuned.c"), "whet_0_weighted_dot_choose");
    run_expecting(workspace, 0,
                  "gcc -O2 -fopenmp -Wall -Wextra -Werror -Iinclude tuned.c src/driver.c -o tuned -lOpenCL");
    run_expecting(workspace, 0, "gcc -Iinclude src/kernel.c src/driver.c -o original");
    const char *expected = run_expecting(workspace, 0, "./original").out;
    assert_string_equal(run_expecting(workspace, 0, "./tuned").out, expected);
    assert_lacks(run_expecting(workspace, 0, "whet emit config.json --device cpu").out, "<CL/cl.h>");
    assert_contains(run_expecting(workspace, 0, "whet emit config.json --device all").out, "<CL/cl.h>");
    assert_contains(run_expecting(workspace, 2, "whet emit config.json --device gpu").err, "expected cpu or all");
    assert_contains(run_expecting(workspace, 2, "whet emit config.json --").err, "'weight.h' file not found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(paths_are_rebased_and_unknown_members_kept),
        WORKSPACE_TEST(a_config_that_was_copied_from_its_project_finds_the_source),
        WORKSPACE_TEST(of_two_with_one_key_the_fitting_then_the_faster_then_the_later_stays),
        WORKSPACE_TEST(speed_does_not_cost_what_libwhet_needs),
        WORKSPACE_TEST(entries_that_emit_will_not_use_are_kept_and_reported),
        WORKSPACE_TEST(bad_input_or_a_full_disk_changes_nothing),
        WORKSPACE_TEST(two_tunings_and_a_merge_at_once_all_land_and_are_emitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
