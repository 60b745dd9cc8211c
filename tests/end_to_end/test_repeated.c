/* Tuning more than once: night after night, and at several sizes in one run. */
#include "tests/support/project.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DOT "whet tune src/kernel.c --function weighted_dot --device cpu --threads 1 "
#define NIGHTLY DOT "--set n=8000 --evaluations 1"

static void a_second_night_leaves_the_config_byte_for_byte(void **state)
{
    Workspace *workspace = project_create(state);
    Arena *arena = workspace->arena;
    assert_contains(run_expecting(workspace, 0, NIGHTLY FLAGS).out, "x (95%: ");
    SpeedupInterval interval = load_entries(arena, "config.json").items[0].speedup_interval;
    assert_true(interval.pairs >= 2 && interval.low <= interval.speedup && interval.speedup <= interval.high);

    /* As in a clean checkout, after a formatter and an edit elsewhere. */
    const char *config = arena_format(arena, "%s\n", read_file(workspace, "config.json"));
    write_file("config.json", config);
    write_file("src/kernel.c", arena_format(arena, "/* More. */\n%s", read_file(workspace, "src/kernel.c")));
    assert_false(unlink("config.json.journal"));
    Ran ran = run_expecting(workspace, 0, NIGHTLY FLAGS);
    assert_contains(ran.out, "the stored winner, unbeaten by 1 trial");
    assert_contains(ran.out, "config.json is unchanged");
    assert_string_equal(read_file(workspace, "config.json"), config);

    assert_lacks(run_expecting(workspace, 0, NIGHTLY " --fresh" FLAGS).err, "stored winner");
    assert_int_equal(load_entries(arena, "config.json").items[0].sequence, 2);

    /* `whet emit` goes by the latest settings, so a winner that holds must still take the lead from others. */
    run_expecting(workspace, 0, DOT "--set n=100 --evaluations 1 --caches cold" FLAGS);
    assert_contains(run_expecting(workspace, 0, NIGHTLY " --json" FLAGS).out, "\"unchanged\": false");
    EntryList entries = load_entries(arena, "config.json");
    assert_true(entries.items[0].sequence == 4 && !entries.items[0].goal.cold && entries.items[1].goal.cold);
    assert_true(conforms_to_schema(workspace, "config.json"));
}

static void several_sizes_get_an_entry_each_and_resume_together(void **state)
{
    static const char COMMAND[] =
        DOT "--set n=100,8e3 --evaluations 2 --strategy random --export trials.json --cc ./cc" FLAGS;
    Workspace *workspace = project_create(state);

    /* This compiler kills whet at the first build for the second size. */
    write_file("cc",
               "#!/bin/sh\n[ -e config.json ] && [ ! -e killed ] && touch killed && kill -9 $PPID\nexec gcc \"$@\"\n");
    assert_false(chmod("cc", 0755));
    run_expecting(workspace, 128 + SIGKILL, COMMAND);
    assert_int_equal(load_entries(workspace->arena, "config.json").count, 1);

    Ran ran = run_expecting(workspace, 0, COMMAND);
    assert_contains(ran.out, "weighted_dot with n=100\n");
    assert_contains(ran.out, "weighted_dot with n=8000\n");
    assert_int_equal(count_occurrences(read_file(workspace, "config.json.journal"), "\"event\":\"trial\""), 2);
    assert_int_equal(count_occurrences(read_file(workspace, "config.json.journal"), "\"event\":\"finish\""), 2);
    EntryList entries = load_entries(workspace->arena, "config.json");
    assert_int_equal(entries.count, 2);
    assert_true(entries.items[0].sizes.items[0].value == 100 && entries.items[1].sizes.items[0].value == 8000);

    const char *trials = read_file(workspace, "trials.json");
    assert_int_equal(count_occurrences(trials, "\"invalidity\":\"correct\""), 2);
    assert_contains(strstr(trials, "\"cpu, n=100\""), "\"cpu, n=8000\"");
}

static void wrong_usage_is_refused_before_anything_is_written(void **state)
{
    static const char *const cases[][2] = {
        {"--set n=1,,2", "the list has an empty place"},
        {"--set n=1,000", "commas stand between sizes"},
        {"--set n=1,2 --set m=1,2,3", "they need equal lengths"},
        {"--set n=1,x", "--set n=x: "},
        {"--set n=1000,1e3", "the same sizes (n=1000)"},
        {"--set n=9 --strategy luck", "--strategy luck: expected one of "},
        {"--set n=9 --caches tepid", "expected warm or cold"},
        {"--set n=9 --objective beauty", "expected time, accuracy or energy"},
        {"--set n=9 --slowdown 2", "goes only with --objective accuracy"},
        {"--set n=9 --objective accuracy --slowdown 0.5", "a factor of 1 or more"},
        {"--set n=9 --objective accuracy --math exact", "all variants give the same bits"},
        {"--set n=9 --objective energy", "--objective energy: the processor has no energy counter"},
        {"--set n=9 --export ./config.json", "that is the config"},
        {"--set n=9 --export src/kernel.c", "that is the source"},
        {"--set n=9 --export absent/trials.json", "absent/trials.json"},
    };
    Workspace *workspace = project_create(state);
    for (int index = 0; index < COUNT_OF(cases); index++) {
        const char *command = arena_format(workspace->arena, "env WHET_POWERCAP=src " DOT "%s" FLAGS, cases[index][0]);
        assert_contains(run_expecting(workspace, 2, command).err, cases[index][1]);
    }
    assert_string_equal(list_folder(workspace, "."), "include src ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_second_night_leaves_the_config_byte_for_byte),
        WORKSPACE_TEST(several_sizes_get_an_entry_each_and_resume_together),
        WORKSPACE_TEST(wrong_usage_is_refused_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
