/* The main job, through the real program: tune, emit, compile, and compare with the original. */
#include "tests/support/project.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *output_of_build(Workspace *workspace, const char *compiler, const char *file, const char *libraries)
{
    run_expecting(workspace, 0,
                  arena_format(workspace->arena,
                               "%s -O2 -fopenmp -Wall -Wextra -Werror -Iinclude %s src/driver.c -o driver -lm %s",
                               compiler, file, libraries));
    return run_expecting(workspace, 0, "./driver").out;
}

static void assert_behaves_as_the_original(Workspace *workspace, const char *file, const char *libraries)
{
    const char *expected = output_of_build(workspace, "gcc", "src/kernel.c", "");
    assert_contains(expected, "\n8191 ");
    assert_string_equal(output_of_build(workspace, "gcc", file, libraries), expected);
    assert_string_equal(output_of_build(workspace, "clang-19", file, libraries), expected);
}

static void on_the_cpu(void **state)
{
    Workspace *workspace = project_create(state);
    Ran ran = run_expecting(workspace, 0, TUNE_DOT "--device=cpu --evaluations=3" FLAGS);
    assert_contains(ran.out, "weighted_dot with n=8000\n  original ");
    assert_contains(ran.out, "the best of 3 trials");
    assert_contains(ran.out, "What was done on cpu:\n");
    assert_contains(ran.err, "cpu: 1 trial");
    assert_lacks(ran.err, "\r");
    assert_lacks(ran.err, "warning");
    assert_true(conforms_to_schema(workspace, "config.json"));

    run_expecting(workspace, 0, "whet emit config.json -o tuned.c");
    assert_string_equal(list_folder(workspace, "."), "config.json config.json.journal include src tuned.c ");
    const char *tuned = read_file(workspace, "tuned.c");
    assert_contains(tuned, "whet_weighted_dot_run");
    assert_contains(tuned, "caf\xe9");
    assert_contains(tuned, strstr(read_file(workspace, "src/kernel.c"), "void recurrence"));
    assert_string_equal(run_expecting(workspace, 0, "whet emit config.json").out, tuned);
    assert_behaves_as_the_original(workspace, "tuned.c", "");
}

static void flags_come_from_the_build_system(void **state)
{
    Workspace *workspace = project_create(state);
    write_file("compile_commands.json", "[{\"directory\": \"src\", \"file\": \"kernel.c\","
                                        " \"command\": \"cc -I../include -std=c99 -Werror -c kernel.c\"}]");
    assert_contains(run_expecting(workspace, 2, TUNE_DOT "--").err, "'weight.h' file not found");
    assert_contains(run_expecting(workspace, 0, TUNE_DOT "--device cpu --evaluations 1").err,
                    "flags from compile_commands.json: -Iinclude -std=c99\n");
    assert_false(remove("compile_commands.json"));
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c --strict");
    assert_behaves_as_the_original(workspace, "tuned.c", "-std=c99");
    assert_contains(run_expecting(workspace, 2, TUNE_DOT "--compile-commands .").err, "compile_commands.json");
}

static void two_functions_through_opencl(void **state)
{
    Workspace *workspace = project_create(state);
    run_expecting(workspace, 0, TUNE_DOT "--device opencl --evaluations 1" FLAGS);
    run_expecting(
        workspace, 0,
        "whet tune src/kernel.c --function shift --set n=8000 --device opencl --evaluations 1 --math exact" FLAGS);
    assert_true(conforms_to_schema(workspace, "config.json"));
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c --strict");
    const char *tuned = read_file(workspace, "tuned.c");
    assert_contains(tuned, "clEnqueueNDRangeKernel");
    assert_contains(tuned, "whet_weighted_dot_run");
    assert_contains(tuned, "whet_shift_run");
    assert_behaves_as_the_original(workspace, "tuned.c", "-lOpenCL");
}

static void by_default_every_device_gets_an_entry(void **state)
{
    Workspace *workspace = project_create(state);
    json_t *devices = json_loads(run_expecting(workspace, 0, "whet devices --json").out, 0, NULL);
    json_t *result = json_loads(run_expecting(workspace, 0, TUNE_DOT "--evaluations 2 --json" FLAGS).out, 0, NULL);
    EntryList entries = load_entries(workspace->arena, "config.json");
    assert_true(entries.count >= 2);
    assert_int_equal(json_array_size(json_object_get(result, "entries")), entries.count);
    const char *listing = run_expecting(workspace, 0, "whet devices").out;
    for (int index = 0; index < 2; index++) {
        const Entry *entry = &entries.items[index];
        assert_string_equal(entry->device.kind, index ? "opencl" : "cpu");
        assert_string_equal(entry->device.name,
                            json_string_value(json_object_get(json_array_get(devices, (size_t)index), "name")));
        assert_contains(listing, entry->device.name);
    }
    json_decref(devices);
    json_decref(result);
}

static void a_function_with_nothing_to_tune_keeps_its_original(void **state)
{
    Workspace *workspace = project_create(state);
    Ran ran = run_expecting(
        workspace, 0, "whet tune src/kernel.c --function recurrence --set n=100 --extent x=n --device opencl" FLAGS);
    assert_contains(ran.out, "the original stays");
    assert_contains(ran.out, "Left alone:\n  src/kernel.c:");
    assert_true(conforms_to_schema(workspace, "config.json"));
    assert_string_equal(run_expecting(workspace, 0, "whet emit config.json").out, read_file(workspace, "src/kernel.c"));
}

static void a_project_can_move_but_an_edit_is_never_undone(void **state)
{
    Workspace *workspace = project_create(state);
    assert_false(mkdir("configs", 0777));
    run_expecting(workspace, 0, TUNE_DOT "--device cpu --evaluations 1 -o configs/dot.json -- -I include");
    assert_contains(read_file(workspace, "configs/dot.json"), "\"../include\"");
    assert_lacks(read_file(workspace, "configs/dot.json"), "user's work");

    assert_false(mkdir("moved", 0777) || rename("src", "moved/src") || rename("include", "moved/include") ||
                 rename("configs", "moved/configs"));
    assert_contains(run_expecting(workspace, 0, "whet emit moved/configs/dot.json --strict").out,
                    "whet_weighted_dot_run");
    assert_false(rename("moved/src/kernel.c", "renamed.c"));
    assert_contains(run_expecting(workspace, 2, "whet emit moved/configs/dot.json").err, "--source");
    assert_contains(run_expecting(workspace, 0, "whet emit moved/configs/dot.json --source renamed.c").out,
                    "whet_weighted_dot_run");

    write_file("moved/include/weight.h", "#define WEIGHT 3\n");
    run_expecting(workspace, 1, "whet emit moved/configs/dot.json --source renamed.c -o tuned.c --strict");
    assert_false(file_exists("tuned.c"));
    Ran ran = run_expecting(workspace, 0, "whet emit moved/configs/dot.json --source renamed.c -o tuned.c");
    assert_contains(ran.err, "renamed.c:4:");
    assert_string_equal(read_file(workspace, "tuned.c"), read_file(workspace, "renamed.c"));
}

static void pinning_a_winners_choices_gives_its_text_again(void **state)
{
    Workspace *workspace = project_create(state);
    Arena *arena = workspace->arena;
    run_expecting(workspace, 0, TUNE_DOT "--device cpu --evaluations 4" FLAGS);
    Entry winner = load_entries(arena, "config.json").items[0];
    assert_true(winner.choices.count > 0);
    const char *pins = "";
    FOR_EACH (choice, winner.choices)
        pins = arena_format(arena, "%s --choose %s=%d", pins, choice->name, choice->value);

    Ran ran = run_expecting(workspace, 0, arena_format(arena, TUNE_DOT "--device cpu -o pinned.json %s" FLAGS, pins));
    assert_contains(ran.out, "the best of 1 trial ");
    assert_string_equal(load_entries(arena, "pinned.json").items[0].text, winner.text);

    const char *name = winner.choices.items[0].name;
    ran = run_expecting(workspace, 2, arena_format(arena, TUNE_DOT "--device cpu --choose %s=-77" FLAGS, name));
    assert_contains(ran.err, arena_format(arena, "not offered; these are:\n    on cpu: %s = ", name));
}

static void dump_shows_each_step_and_replaces_only_its_own_files(void **state)
{
    Workspace *workspace = project_create(state);
    Arena *arena = workspace->arena;
    assert_false(mkdir("steps", 0777));
    write_file("steps/98-stale.c", "/* whet, step 98, fusion: merge */\n");
    write_file("steps/99-mine.c", "int mine;\n");
    run_expecting(workspace, 0, TUNE_DOT "--device cpu --evaluations 1 --dump steps" FLAGS);

    Entry entry = load_entries(arena, "config.json").items[0];
    const char *expected = "00-import.c 00-import.dot ";
    assert_true(entry.passes.count > 0);
    for (int step = 1; step <= entry.passes.count; step++) {
        const char *pass = entry.passes.items[step - 1].pass;
        expected = arena_format(arena, "%s%02d-%s.c %02d-%s.dot ", expected, step, pass, step, pass);
    }
    assert_string_equal(list_folder(workspace, "steps"), arena_format(arena, "%s99-mine.c ", expected));
    assert_contains(read_file(workspace, "steps/00-import.c"), "x[i]");
    assert_contains(read_file(workspace, "steps/00-import.dot"), "digraph");
}

static void a_config_of_format_1_is_still_emitted(void **state)
{
    Workspace *workspace = *state;
    static const char *const names[] = {"format-1.json", "total.c"};
    for (int index = 0; index < COUNT_OF(names); index++)
        write_file(names[index],
                   read_file(workspace, arena_format(workspace->arena, "%s/tests/autotune/record/inputs/%s",
                                                     workspace->repository, names[index])));
    assert_true(conforms_to_schema(workspace, "format-1.json"));
    run_expecting(workspace, 0, "whet emit format-1.json --strict -o tuned.c");
    assert_contains(read_file(workspace, "tuned.c"), "whet_total_run");
    run_expecting(workspace, 0, "gcc -O2 -fopenmp -c tuned.c");
}

static void help_and_version(void **state)
{
    Workspace *workspace = *state;
    assert_contains(run_expecting(workspace, 0, "whet --help").out, "devices");
    assert_contains(run_expecting(workspace, 0, "whet --version").out, "whet 0.");

    /* Every option is in the manual. */
    const char *manual =
        read_file(workspace, arena_format(workspace->arena, "%s/docs/command-line.md", workspace->repository));
    static const char *const commands[] = {"whet tune --help", "whet emit -h", "whet explain -h",
                                           "whet devices --help"};
    for (int index = 0; index < COUNT_OF(commands); index++) {
        const char *help = run_expecting(workspace, 0, commands[index]).out;
        assert_contains(help, "\n  -");
        for (const char *line = help; (line = strstr(line, "\n  -")); line++)
            assert_contains(manual, arena_format(workspace->arena, "`%.*s", (int)strcspn(line + 3, " "), line + 3));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(on_the_cpu),
        WORKSPACE_TEST(flags_come_from_the_build_system),
        WORKSPACE_TEST(two_functions_through_opencl),
        WORKSPACE_TEST(by_default_every_device_gets_an_entry),
        WORKSPACE_TEST(a_function_with_nothing_to_tune_keeps_its_original),
        WORKSPACE_TEST(a_project_can_move_but_an_edit_is_never_undone),
        WORKSPACE_TEST(pinning_a_winners_choices_gives_its_text_again),
        WORKSPACE_TEST(dump_shows_each_step_and_replaces_only_its_own_files),
        WORKSPACE_TEST(a_config_of_format_1_is_still_emitted),
        WORKSPACE_TEST(help_and_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
