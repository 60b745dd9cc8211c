/* Reading and adding to configs. */
#include "autotune/record/config.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void an_entry_comes_back_as_it_went_in(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    Entry entry = sample_entry(arena, 1L << 40);
    entry.text = "/* caf\xe9 \xff */\r\n\t/* caf\xc3\xa9 \"\\ */\n\n}";
    entry.deterministic = true;
    entry.cc = "clang -mtune=native";
    entry.limit = (Limit){2e9, 8e6, 1e11, 5e10, {0}};
    PUSH(arena, entry.limit.caveats, "a guess");
    add_entry(arena, "config.json", entry);
    const char *written = read_file(workspace, "config.json");
    assert_contains(written, "\"seconds\": 0.001235,");
    assert_true(conforms_to_schema(workspace, "config.json"));
    assert_string_equal(list_folder(workspace, "."), "config.json ");

    Entry loaded = load_entries(arena, "config.json").items[0];
    assert_string_equal(loaded.text, entry.text);
    assert_int_equal(loaded.sizes.items[0].value, 1L << 40);
    assert_true(loaded.deterministic && loaded.limit.bytes == 8e6 && loaded.limit.caveats.count == 1);
    assert_string_equal(loaded.cc, entry.cc);
    add_entry(arena, "copy.json", loaded);
    assert_string_equal(read_file(workspace, "copy.json"), written);
}

static void there_is_one_entry_for_each_function_device_and_sizes(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry first = sample_entry(arena, 10), device = first, function = first, file = first, again = first;
    device.device.kind = "opencl";
    function.function = "other";
    file.source = "other.c";
    again.source = "./kernel.c";
    again.seconds = 5;
    Entry all[] = {first, sample_entry(arena, 20), device, function, file, again};
    for (int index = 0; index < COUNT_OF(all); index++)
        add_entry(arena, "config.json", all[index]);

    EntryList entries = load_entries(arena, "config.json");
    assert_int_equal(entries.count, 5);
    assert_true(entries.items[0].seconds == 5);
    assert_int_equal(entries.items[0].sequence, 6);
    assert_int_equal(entries.items[1].sequence, 2);
}

static void a_run_that_was_cut_short_replaces_only_what_it_beats_or_outdates(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entries[6];
    for (int n = 0; n < COUNT_OF(entries); n++) {
        entries[n] = sample_entry(arena, n);
        PUSH(arena, entries[n].flags, "-I./include");
        entries[n].cc = "gcc";
        entries[n].seconds = 2;
        add_entry(arena, "config.json", entries[n]);
    }
    for (int n = 0; n < COUNT_OF(entries); n++)
        entries[n].seconds = n + 1;
    entries[1].seconds = 3;
    entries[2].hash = "edited";
    entries[3].device.threads = 1;
    entries[4].cc = "clang";
    entries[5].deterministic = true;
    int outdone = 0;
    const char *error = NULL;
    assert_true(
        config_add_unless_outdone(arena, "config.json", (EntryList){entries, COUNT_OF(entries)}, &outdone, &error));
    assert_int_equal(outdone, 1);
    EntryList loaded = load_entries(arena, "config.json");
    for (int n = 0; n < COUNT_OF(entries); n++)
        assert_true(loaded.items[n].seconds == n + 1);
}

static void a_mix_goes_once_the_cpu_is_tuned_for_other_threads(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry cpu = sample_entry(arena, 10), mix = cpu;
    mix.device.kind = "mixed";
    mix.device.name = arena_format(arena, "%s + Card", cpu.device.name);
    add_entry(arena, "config.json", mix);
    add_entry(arena, "config.json", cpu);
    assert_int_equal(load_entries(arena, "config.json").count, 2);
    cpu.device.threads++;
    add_entry(arena, "config.json", cpu);
    EntryList left = load_entries(arena, "config.json");
    assert_int_equal(left.count, 1);
    assert_string_equal(left.items[0].device.kind, "cpu");
}

static void adding_keeps_what_is_there_even_if_unknown(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "config.json", sample_entry(arena, 10));
    const char *before = replaced(arena, read_file(workspace, "config.json"), "\"winner\"",
                                  "\"interval\": 0.123456789,\n      \"winner\"");
    write_file("config.json", before);
    add_entry(arena, "config.json", sample_entry(arena, 20));
    assert_memory_equal(read_file(workspace, "config.json"), before, strlen(before) - strlen("\n  ]\n}\n"));
}

static void paths_are_relative_so_a_project_can_move(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    assert_false(mkdir("old", 0777) || mkdir("old/configs", 0777));
    write_file("old/first.h", "");
    Entry entry = sample_entry(arena, 10);
    entry.source = arena_format(arena, "%s/old/src/kernel.c", workspace->folder);
    const char *flags[] = {arena_format(arena, "-I%s/old/include", workspace->folder),
                           "-isystem",
                           "old",
                           "-include",
                           "old/first.h",
                           "-include",
                           "stdio.h",
                           "-DN=4"};
    for (int index = 0; index < COUNT_OF(flags); index++)
        PUSH(arena, entry.flags, flags[index]);
    PUSH(arena, entry.links, arena_format(arena, "%s/old/helper.o", workspace->folder));
    PUSH(arena, entry.links, "-lz");
    add_entry(arena, "old/configs/config.json", entry);
    assert_lacks(read_file(workspace, "old/configs/config.json"), "user's work");

    assert_false(rename("old", "new"));
    Entry loaded = load_entries(arena, "new/configs/config.json").items[0];
    assert_string_equal(loaded.source, "new/src/kernel.c");
    const char *expected[] = {"-Inew/include", "-isystem", "new",     "-include",
                              "new/first.h",   "-include", "stdio.h", "-DN=4"};
    for (int index = 0; index < COUNT_OF(expected); index++)
        assert_string_equal(loaded.flags.items[index], expected[index]);
    assert_string_equal(loaded.links.items[0], "new/helper.o");
    assert_string_equal(loaded.links.items[1], "-lz");
}

static void a_link_to_a_config_and_its_mode_survive(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_false(mkdir("real", 0777));
    add_entry(arena, "real/config.json", sample_entry(arena, 10));
    assert_false(chmod("real/config.json", 0640) || symlink("real/config.json", "link.json"));
    add_entry(arena, "link.json", sample_entry(arena, 20));

    EntryList entries = load_entries(arena, "real/config.json");
    assert_int_equal(entries.count, 2);
    assert_string_equal(entries.items[1].source, "kernel.c");
    struct stat status;
    assert_false(stat("real/config.json", &status));
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
}

static void a_config_saved_with_crlf_and_a_byte_order_mark_loads(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "config.json", sample_entry(arena, 10));
    const char *saved = "\xef\xbb\xbf";
    for (const char *line = read_file(workspace, "config.json"); *line; line += strcspn(line, "\n") + 1)
        saved = arena_format(arena, "%s%.*s\r\n", saved, (int)strcspn(line, "\n"), line);
    write_file("config.json", saved);
    assert_string_equal(load_entries(arena, "config.json").items[0].text, sample_entry(arena, 10).text);
}

static void damage_is_named_and_never_overwritten(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    Entry entry = sample_entry(arena, 10);
    add_entry(arena, "config.json", entry);
    const char *good = read_file(workspace, "config.json");
    const char *cases[][2] = {
        {arena_string(arena, good, 40), "config.json:5:"},
        {"[1, 2]", "not a whet config"},
        {replaced(arena, good, "\"format\": 1", "\"format\": 2"), "format 2, from a newer whet"},
        {replaced(arena, good, "\"hash\"", "\"hush\""), "entries[0].depends.hash is missing"},
        {replaced(arena, good, "\"{\"", "7"), "entries[0].text[1] should be a string"},
        {replaced(arena, good, "\"n\": 10", "\"n\": \"ten\""), "entries[0].sizes.n should be a whole number"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        write_file("config.json", cases[index][0]);
        const char *error = NULL;
        assert_false(config_can_add(arena, "config.json", &error));
        assert_contains(error, cases[index][1]);
        assert_false(config_add(arena, "config.json", (EntryList){&entry, 1}, &error));
        assert_string_equal(read_file(workspace, "config.json"), cases[index][0]);
        assert_string_equal(list_folder(workspace, "."), "config.json ");
    }
}

static void writers_at_the_same_time_all_land(void **state)
{
    enum { WRITERS = 6, EACH = 5 };
    Workspace *workspace = *state;
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork())
            continue;
        bool added = true;
        const char *error = NULL;
        for (int index = 0; index < EACH; index++) {
            Entry entry = sample_entry(workspace->arena, writer * EACH + index);
            added &= config_add(workspace->arena, "config.json", (EntryList){&entry, 1}, &error);
        }
        _exit(!added);
    }
    for (int status = 0; wait(&status) > 0;)
        assert_int_equal(status, 0);
    assert_int_equal(load_entries(workspace->arena, "config.json").count, WRITERS * EACH);
    assert_string_equal(list_folder(workspace, "."), "config.json ");
}

static void a_writer_killed_halfway_leaves_the_old_config_and_blocks_nobody(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    add_entry(arena, "config.json", sample_entry(arena, 10));
    const char *before = read_file(workspace, "config.json");
    if (!fork()) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
        signal(SIGXFSZ, SIG_DFL);
        add_entry(arena, "config.json", sample_entry(arena, 20));
        _exit(0);
    }
    int status = 0;
    assert_true(wait(&status) > 0 && WIFSIGNALED(status));
    assert_string_equal(read_file(workspace, "config.json"), before);

    add_entry(arena, "config.json", sample_entry(arena, 30));
    assert_int_equal(load_entries(arena, "config.json").count, 2);
    assert_string_equal(list_folder(workspace, "."), "config.json ");
}

static void the_schema_rejects_an_absolute_path_and_a_missing_member(void **state)
{
    Workspace *workspace = *state;
    add_entry(workspace->arena, "config.json", sample_entry(workspace->arena, 10));
    const char *good = read_file(workspace, "config.json");
    write_file("absolute.json", replaced(workspace->arena, good, "kernel.c", "/src/kernel.c"));
    write_file("missing.json", replaced(workspace->arena, good, "\"winner\": \"variant\",", ""));
    assert_false(conforms_to_schema(workspace, "absolute.json"));
    assert_false(conforms_to_schema(workspace, "missing.json"));
}

/* Those in `inputs` were written by released versions, and are never to be brought up to date. */
static void every_config_in_the_repository_loads_and_conforms(void **state)
{
    Workspace *workspace = *state;
    assert_false(chdir(workspace->repository));
    glob_t found;
    assert_false(glob("{configs,tests/autotune/record/inputs}/*.json", GLOB_BRACE, NULL, &found));
    int checked = 0;
    for (size_t index = 0; index < found.gl_pathc; index++) {
        if (strstr(found.gl_pathv[index], ".schema."))
            continue;
        assert_true(load_entries(workspace->arena, found.gl_pathv[index]).count > 0);
        assert_true(conforms_to_schema(workspace, found.gl_pathv[index]));
        checked++;
    }
    globfree(&found);
    assert_true(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(an_entry_comes_back_as_it_went_in),
        WORKSPACE_TEST(there_is_one_entry_for_each_function_device_and_sizes),
        WORKSPACE_TEST(a_run_that_was_cut_short_replaces_only_what_it_beats_or_outdates),
        WORKSPACE_TEST(a_mix_goes_once_the_cpu_is_tuned_for_other_threads),
        WORKSPACE_TEST(adding_keeps_what_is_there_even_if_unknown),
        WORKSPACE_TEST(paths_are_relative_so_a_project_can_move),
        WORKSPACE_TEST(a_link_to_a_config_and_its_mode_survive),
        WORKSPACE_TEST(a_config_saved_with_crlf_and_a_byte_order_mark_loads),
        WORKSPACE_TEST(damage_is_named_and_never_overwritten),
        WORKSPACE_TEST(writers_at_the_same_time_all_land),
        WORKSPACE_TEST(a_writer_killed_halfway_leaves_the_old_config_and_blocks_nobody),
        WORKSPACE_TEST(the_schema_rejects_an_absolute_path_and_a_missing_member),
        WORKSPACE_TEST(every_config_in_the_repository_loads_and_conforms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
