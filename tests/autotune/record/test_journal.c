/* What a journal gives back to a later run. */
#include "autotune/record/journal.h"
#include "tests/support/workspace.h"

#include <string.h>
#include <unistd.h>

static Journal *open_run(Arena *arena, int n)
{
    const char *error = NULL;
    Journal *journal = journal_open(arena, "journal", json_pack("{s:i}", "n", n), &error);
    assert_non_null(journal);
    return journal;
}

static void add(Journal *journal, const char *event, const char *digest, double seconds)
{
    journal_add(
        journal, event,
        &(JournalTrial){.device = "cpu", .digest = digest, .status = "ok", .message = "\xff", .seconds = seconds});
}

static void an_open_run_is_recalled_once_and_in_order(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Journal *journal = open_run(arena, 1);
    add(journal, "trial", "a", 1);
    add(journal, "trial", "b", 2);
    add(journal, "trial", "a", 3);
    add(journal, "race", "a", 4);
    assert_null(journal_close(journal, false));

    journal = open_run(arena, 1);
    assert_int_equal(journal_pending(journal), 3);
    assert_null(journal_recall(journal, "opencl:0", "a"));
    assert_true(journal_recall(journal, "cpu", "a")->seconds == 1);
    assert_true(journal_recall(journal, "cpu", "a")->seconds == 3);
    assert_null(journal_recall(journal, "cpu", "a"));
    assert_string_equal(journal_recall(journal, "cpu", "b")->message, "\xff");
    assert_int_equal(journal_pending(journal), 0);
    journal_close(journal, false);
}

static void other_runs_and_finished_ones_are_not_recalled(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Journal *finished = open_run(arena, 1), *open = open_run(arena, 2);
    add(finished, "trial", "a", 1);
    add(open, "trial", "b", 1);
    journal_close(open, false);
    journal_close(finished, true);

    static const int expected[] = {[1] = 0, [2] = 1, [3] = 0};
    for (int n = 1; n < COUNT_OF(expected); n++) {
        Journal *journal = open_run(arena, n);
        assert_int_equal(journal_pending(journal), expected[n]);
        journal_close(journal, false);
    }
}

static void a_torn_last_line_costs_only_that_trial(void **state)
{
    Workspace *workspace = *state;
    Journal *journal = open_run(workspace->arena, 1);
    add(journal, "trial", "a", 1);
    add(journal, "trial", "b", 2);
    journal_close(journal, false);
    assert_false(truncate("journal", (off_t)strlen(read_file(workspace, "journal")) - 10));

    journal = open_run(workspace->arena, 1);
    assert_int_equal(journal_pending(journal), 1);
    add(journal, "trial", "c", 3);
    journal_close(journal, false);
    assert_int_equal(count_occurrences(read_file(workspace, "journal"), "\n{\"format\":1,"), 4);
    journal = open_run(workspace->arena, 1);
    assert_non_null(journal_recall(journal, "cpu", "c"));
    journal_close(journal, false);
}

static void a_kill_at_any_byte_loses_no_whole_line(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    Journal *journal = open_run(arena, 1);
    add(journal, "trial", "a", 1);
    add(journal, "trial", "b", 2);
    journal_close(journal, false);
    const char *whole = read_file(workspace, "journal");
    for (size_t length = 0; length <= strlen(whole); length++) {
        const char *left = arena_string(arena, whole, length);
        write_file("journal", left);
        int lines = count_occurrences(left, "\n") + (whole[length] == '\n'), trials = lines ? lines - 1 : 0;
        journal = open_run(arena, 1);
        assert_int_equal(journal_pending(journal), trials);
        add(journal, "trial", "c", 3);
        journal_close(journal, false);
        journal = open_run(arena, 1);
        assert_int_equal(journal_pending(journal), trials + 1);
        journal_close(journal, false);
    }
}

static void starting_afresh_gives_up_the_open_run_for_good(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Journal *journal = open_run(arena, 1);
    add(journal, "trial", "a", 1);
    journal_close(journal, false);
    journal = open_run(arena, 1);
    journal_start_afresh(journal);
    assert_int_equal(journal_pending(journal), 0);
    add(journal, "trial", "b", 1);
    journal_close(journal, false);

    journal = open_run(arena, 1);
    assert_int_equal(journal_pending(journal), 1);
    assert_string_equal(journal_upcoming(journal, "cpu")->digest, "b");
    journal_close(journal, false);
}

static Journal *open_version(Arena *arena, const char *function, int hash)
{
    const char *error = NULL;
    return journal_open(arena, "journal",
                        json_pack("{s:s, s:i, s:{}}", "function", function, "hash", hash, "arguments"), &error);
}

static void only_an_unfinished_run_of_the_same_function_is_a_forerunner(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Journal *journal = open_version(arena, "f", 1);
    add(journal, "trial", "a", 1);
    journal_close(journal, false);
    journal = open_version(arena, "g", 2);
    assert_int_equal(journal_forerunner(journal).trials.count, 0);
    journal_close(journal, true);

    journal = open_version(arena, "f", 2);
    Forerunner forerunner = journal_forerunner(journal);
    assert_int_equal(journal_pending(journal), 0);
    assert_int_equal(forerunner.trials.count, 1);
    assert_int_equal(forerunner.changed.count, 1);
    assert_string_equal(forerunner.changed.items[0], "hash");
    journal_close(journal, true);

    journal = open_version(arena, "f", 2);
    assert_int_equal(journal_forerunner(journal).trials.count, 0);
    assert_int_equal(journal_finished_runs(journal), 1);
    journal_close(journal, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(an_open_run_is_recalled_once_and_in_order),
        WORKSPACE_TEST(other_runs_and_finished_ones_are_not_recalled),
        WORKSPACE_TEST(a_torn_last_line_costs_only_that_trial),
        WORKSPACE_TEST(a_kill_at_any_byte_loses_no_whole_line),
        WORKSPACE_TEST(starting_afresh_gives_up_the_open_run_for_good),
        WORKSPACE_TEST(only_an_unfinished_run_of_the_same_function_is_a_forerunner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
