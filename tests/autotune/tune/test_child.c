/* Work in a child: what comes back, and what a crash or a hang does. */
#include "autotune/tune/child.h"
#include "tests/support/workspace.h"

#include <string.h>
#include <unistd.h>

enum { LONGER_THAN_A_PIPE = 300000 };

typedef struct {
    int signal; /* to raise instead of working */
    const char *absent;
    StringList words;
} Job;

static void work(Arena *arena, void *data)
{
    Job *job = data;
    if (job->signal)
        raise(job->signal);
    PUSH(arena, job->words, "");
    PUSH(arena, job->words, arena_format(arena, "%*s", LONGER_THAN_A_PIPE, "end"));
}

static void carry(Wire *wire, void *data)
{
    Job *job = data;
    wire_string(wire, &job->absent);
    WIRE_LIST(wire, job->words);
    FOR_EACH (word, job->words)
        wire_string(wire, word);
}

static void results_come_back_whole(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Job job = {0};
    const char *cause = NULL;
    assert_int_equal(child_run(arena, &(ChildTask){work, carry, &job, 60, NULL}, &cause), CHILD_DONE);
    assert_null(job.absent);
    assert_int_equal(job.words.count, 2);
    assert_string_equal(job.words.items[0], "");
    assert_string_equal(job.words.items[1] + LONGER_THAN_A_PIPE - 3, "end");
}

static void a_crash_a_hang_and_an_interrupt_are_told_apart(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Job crashes = {.signal = SIGSEGV}, hangs = {.signal = SIGSTOP};
    const char *cause = NULL;
    assert_int_equal(child_run(arena, &(ChildTask){work, carry, &crashes, 60, NULL}, &cause), CHILD_CRASHED);
    assert_contains(cause, "Segmentation fault");
    assert_int_equal(child_run(arena, &(ChildTask){work, carry, &hangs, 0.05, NULL}, &cause), CHILD_HUNG);
    sig_atomic_t raised = 1;
    assert_int_equal(child_run(arena, &(ChildTask){work, carry, &hangs, 60, &raised}, &cause), CHILD_INTERRUPTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(results_come_back_whole),
        WORKSPACE_TEST(a_crash_a_hang_and_an_interrupt_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
