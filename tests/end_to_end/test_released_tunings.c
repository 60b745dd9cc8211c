/* What the third release stored of a loaded specializer, a script and hand-written kernels still works. It wrote the
 * configs and journals in inputs/release-3, which stays as it is. */
#include "autotune/record/json.h"
#include "tests/support/calling.h"
#include "tests/support/installed.h"
#include "tests/support/released.h"
#include "tests/support/sample_entry.h"

#include <stdio.h>
#include <string.h>

#define WHET "env OMP_WAIT_POLICY=passive whet "
#define TUNE_DOUBLED WHET "tune released.c --set n=4000 --device cpu --threads 2 --cc gcc --evaluations 2 "

static void copy_samples(Workspace *workspace, const char *folder)
{
    run_script(workspace, 0,
               arena_format(workspace->arena, "cp \"$repository\"/tests/end_to_end/inputs/release-3/%s/* .", folder));
}

static void build_adding(Workspace *workspace)
{
    run_script(workspace, 0, "gcc -shared -fPIC -I\"$repository/include\" adding.c -o adding.so");
}

/* As JSON: the first such member in the list that a command writes; with a `device`, that device's. */
static const char *listed(Workspace *workspace, const char *command, const char *device, const char *key)
{
    json_t *list = json_loads(run_expecting(workspace, 0, command).out, 0, NULL), *found = NULL;
    for (size_t index = 0; !found && index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        if (!device || !strcmp(json_string_value(json_object_get(item, "device")), device))
            found = json_object_get(item, key);
    }
    assert_non_null(found);
    const char *text = json_print(workspace->arena, found, JSON_ENCODE_ANY);
    json_decref(list);
    return text;
}

static const char *with_this_device(Workspace *workspace, const char *text)
{
    static const char *const MEMBERS[][2] = {{"name", "\"pthread-haswell-AMD EPYC\""},
                                             {"driver", "\"Portable Computing Language 3.1+debian\""}};
    for (int k = 0; k < COUNT_OF(MEMBERS); k++)
        text = replaced(workspace->arena, text, MEMBERS[k][1],
                        listed(workspace, "whet devices --json", "opencl:0", MEMBERS[k][0]));
    return text;
}

/* Later versions may add members. */
static void assert_holds(Arena *arena, json_t *read, json_t *stored, const char *place)
{
    const char *key;
    json_t *part;
    size_t index;
    if (json_is_object(stored) && json_is_object(read)) {
        json_object_foreach(stored, key, part)
            assert_holds(arena, json_object_get(read, key), part, arena_format(arena, "%s.%s", place, key));
    } else if (json_array_size(stored) && json_array_size(read) == json_array_size(stored)) {
        json_array_foreach(stored, index, part)
            assert_holds(arena, json_array_get(read, index), part, arena_format(arena, "%s[%zu]", place, index));
    } else if (!json_equal(read, stored)) {
        fail_msg("%s is not read as it was stored", place);
    }
}

static void every_member_is_read(void **state)
{
    static const char *const FOLDERS[] = {"plugin", "script", "problem"};
    Workspace *workspace = *state;
    for (int k = 0; k < COUNT_OF(FOLDERS); k++) {
        copy_samples(workspace, FOLDERS[k]);
        assert_true(conforms_to_schema(workspace, "config.json"));
        const char *explained = run_expecting(workspace, 0, "whet explain config.json --json").out;
        json_t *read = json_loads(explained, 0, NULL), *stored = json_load_file("config.json", 0, NULL), *entry;
        json_t *entries = json_object_get(stored, "entries");
        size_t index;
        json_array_foreach(entries, index, entry)
            assert_false(json_object_del(entry, "text") || json_object_del(entry, "notes"));
        assert_holds(workspace->arena, json_object_get(read, "entries"), entries, FOLDERS[k]);
        assert_int_equal(count_occurrences(explained, "\"standing\": \"current\""), json_array_size(entries));
        json_decref(read), json_decref(stored);
    }
}

static const char *explained_with_journal(Workspace *workspace)
{
    write_file("config.json.journal", read_file(workspace, "journal.jsonl"));
    return run_expecting(workspace, 0, "whet explain config.json").out;
}

static void doubled_is_emitted_and_called(Workspace *workspace)
{
    assert_contains(run_expecting(workspace, 0, "whet emit config.json --strict").out,
                    load_entries(workspace->arena, "config.json").items[0].text);
    run_expecting(workspace, 0, "whet build config.json");
    unsigned x[300], y[300] = {0};
    for (unsigned i = 0; i < 300; i++)
        x[i] = i;
    whet_function *doubled = open_or_fail((whet_options){.never_compile = true});
    CALL(doubled, whet_integer(300), WHET_ARRAY(x, 300), WHET_ARRAY(y, 300));
    for (unsigned i = 0; i < 300; i++)
        assert_int_equal(y[i], 2 * i);
    whet_function_free(doubled);
}

static void a_plugins_winner_needs_no_plugin(void **state)
{
    copy_samples(*state, "plugin");
    const char *explained = explained_with_journal(*state);
    assert_contains(explained, "`adding`, from adding.so");
    assert_contains(explained, "twice a number is its sum with itself");
    assert_contains(explained, "choice i.sums: 2 took about 1.23x as long as 4");
    assert_contains(run_expecting(*state, 0, "whet explain config.json --script").out, "specialize adding i i.sums=4");
    doubled_is_emitted_and_called(*state);
}

static void a_scripts_winner_needs_no_script(void **state)
{
    copy_samples(*state, "script");
    assert_false(remove("steps.whet"));
    const char *explained = explained_with_journal(*state);
    assert_contains(explained, "| split i 256,64\n");
    assert_contains(explained, "choice i.split.size: 64 took about 1.19x as long as 256");
    write_file("winner.whet", run_expecting(*state, 0, "whet explain config.json --script").out);
    assert_string_equal(run_expecting(*state, 0, "whet space released.c --set n=4000 --script winner.whet --count").out,
                        "1\n");
    doubled_is_emitted_and_called(*state);
}

static void hand_written_kernels_give_headers(void **state)
{
    copy_samples(*state, "problem");
    const char *explained = explained_with_journal(*state);
    assert_contains(explained, "BLOCK=16 level=-O3");
    assert_contains(explained, "choice ITEMS: 8 took about 1.27x as long as 32");
    const char *header = run_expecting(*state, 0, "whet emit config.json --source on_cpu.json --strict").out;
    assert_contains(header, "#define BLOCK 16\n");
    assert_contains(header, "#define ON_CPU_OPTIONS \"-O2 -O3\"\n");
    header = run_expecting(*state, 0, "whet emit config.json --source on_device.json --strict").out;
    assert_contains(header, "#define ON_DEVICE_GLOBAL_SIZE {256}\n");
    assert_contains(header, "#define ON_DEVICE_LOCAL_SIZE {32}\n");
    assert_contains(header, "#define ON_DEVICE_KEPT_BYTES 128\n");
}

/* The CPU's entries need AVX2, and only an original could stand in for them. */
static void skip_without_avx2(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return;
#endif
    skip();
}

static void hand_written_kernels_are_built_and_called(void **state)
{
    static const char *const KERNELS[] = {"on_cpu", "on_device"};
    skip_without_avx2();
    copy_samples(*state, "problem");
    run_script(*state, 0, "rm on_cpu.* on_device.* reference.c");
    run_expecting(*state, 0, "whet build config.json");
    for (int k = 0; k < COUNT_OF(KERNELS); k++) {
        whet_error error;
        whet_function *kernel = try_open("config.json", KERNELS[k], (whet_options){.never_compile = true}, &error);
        if (!kernel)
            fail_msg("%s", error.message);
        float x[256] = {1, [255] = 2}, y[256] = {0};
        CALL(kernel, whet_integer(256), whet_real(5), WHET_ARRAY(x, 256), WHET_ARRAY(y, 256));
        assert_true(y[0] == 5 && y[255] == 10);
        whet_function_free(kernel);
    }
}

static void check_here(Workspace *workspace, const char *config, const char *summary)
{
    write_file("config.json", as_if_from_here(workspace, config));
    assert_contains(run_expecting(workspace, 0, WHET "check config.json --no-timing").out, summary);
}

static void all_entries_pass_the_check(void **state)
{
    skip_without_avx2();
    copy_samples(*state, "plugin");
    check_here(*state, read_file(*state, "config.json"), "1 entry: 1 fine");
    copy_samples(*state, "script");
    check_here(*state, read_file(*state, "config.json"), "1 entry: 1 fine");
    copy_samples(*state, "problem");
    check_here(*state, with_this_device(*state, read_file(*state, "config.json")), "2 entries: 2 fine");
}

/* What a kill would have left of the journal's run on `function`, just before its race. */
static const char *killed_run(Workspace *workspace, const char *function)
{
    Arena *arena = workspace->arena;
    const char *journal = read_file(workspace, "journal.jsonl");
    const char *start = strstr(journal, arena_format(arena, "\"function\":\"%s\"", function));
    const char *end = strstr(start, "\"event\":\"race\"");
    while (start > journal && start[-1] != '\n')
        start--;
    while (end[-1] != '\n')
        end--;
    const char *run = arena_string(arena, start, (size_t)(end - start));
    assert_string_equal(with_run_renamed(arena, run), run);
    return run;
}

static void resume(Workspace *workspace, const char *run, const char *command)
{
    Arena *arena = workspace->arena;
    run = with_run_renamed(arena, as_if_from_here(workspace, run));
    write_file("resumed.json.journal", run);
    assert_contains(run_expecting(workspace, 0, arena_format(arena, "%s -o resumed.json", command)).err,
                    arena_format(arena, "resuming an interrupted run: %d measurements",
                                 count_occurrences(run, "\"event\":\"trial\"")));
    assert_memory_equal(read_file(workspace, "resumed.json.journal"), run, strlen(run));
}

static void a_run_with_a_plugin_is_resumed(void **state)
{
    Workspace *workspace = *state;
    copy_samples(workspace, "plugin");
    build_adding(workspace);
    const char *digest = listed(workspace, "whet specializers --specializer adding.so --json", NULL, "digest");
    resume(workspace, replaced(workspace->arena, killed_run(workspace, "doubled"), "\"2a429902d23d4528\"", digest),
           TUNE_DOUBLED "--specializer adding.so --only adding");
}

static void a_run_with_a_script_is_resumed(void **state)
{
    copy_samples(*state, "script");
    resume(*state, killed_run(*state, "doubled"), TUNE_DOUBLED "--script steps.whet");
}

static void a_run_on_a_c_problem_is_resumed(void **state)
{
    copy_samples(*state, "problem");
    resume(*state, killed_run(*state, "on_cpu"), WHET "tune on_cpu.json --threads 2 --cc gcc --evaluations 3");
}

static void a_run_on_an_opencl_problem_is_resumed(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    copy_samples(workspace, "problem");
    const char *threads =
        arena_format(arena, "\"threads\":%s", listed(workspace, "whet devices --json", "opencl:0", "cores"));
    resume(workspace,
           replaced(arena, with_this_device(workspace, killed_run(workspace, "on_device")), "\"threads\":2", threads),
           WHET "tune on_device.json --reference reference.c --device opencl:0 --cc gcc --evaluations 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(every_member_is_read),
        WORKSPACE_TEST(a_plugins_winner_needs_no_plugin),
        WORKSPACE_TEST(a_scripts_winner_needs_no_script),
        WORKSPACE_TEST(hand_written_kernels_give_headers),
        WORKSPACE_TEST(hand_written_kernels_are_built_and_called),
        WORKSPACE_TEST(all_entries_pass_the_check),
        WORKSPACE_TEST(a_run_with_a_plugin_is_resumed),
        WORKSPACE_TEST(a_run_with_a_script_is_resumed),
        WORKSPACE_TEST(a_run_on_a_c_problem_is_resumed),
        WORKSPACE_TEST(a_run_on_an_opencl_problem_is_resumed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
