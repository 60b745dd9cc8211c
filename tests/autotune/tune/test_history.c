/* What a run makes of those before it: a killed one, a stored winner, and winners under other conditions. */
#include "autotune/cli/results.h"
#include "autotune/measure/clock.h"
#include "autotune/measure/worker.h"
#include "tests/support/stand_in.h"
#include "tests/support/workspace.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOUND = 1, SLOW, WRONG, UNBUILDABLE, KILLS_SPECIALIZER };

static void offer_failures(Fixture *fixture)
{
    fixture_offer(fixture, WRONG, "y[i] = 3 * x[i];");
    fixture_offer(fixture, KILLS_SPECIALIZER, NULL);
    fixture_offer(fixture, UNBUILDABLE, "y[i] = undeclared;");
}

/* The sound variant is the last that this search would come to. */
static Fixture *prepare(Arena *arena)
{
    Fixture *fixture = fixture_new(arena, TWICE(""));
    fixture_offer(fixture, SLOW, SLOW_STATEMENT);
    offer_failures(fixture);
    fixture_offer(fixture, SOUND, STATEMENT);
    return fixture;
}

static void die(void)
{
    raise(SIGKILL);
}

static void tune_until_killed(Fixture *fixture, int trials, const char *stage)
{
    pid_t child = fork();
    if (child == 0) {
        fixture->interrupt_after = trials;
        fixture->interrupt_at = stage;
        fixture->stop = die;
        fixture_tune(fixture);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static int lines_with(Workspace *workspace, int kind)
{
    return count_occurrences(read_file(workspace, "journal"), arena_format(workspace->arena, "{\"kind\":%d}", kind));
}

static int trial_lines(Workspace *workspace)
{
    return count_occurrences(read_file(workspace, "journal"), "\"event\":\"trial\"");
}

static int kind_tried(TuneResult result, int trial)
{
    assert_in_range(trial, 0, result.tried.count - 1);
    return result.tried.items[trial].choices.items[0].value;
}

static void a_run_that_is_killed_again_and_again_repeats_no_trial(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = prepare(workspace->arena);
    tune_until_killed(fixture, 3, NULL);
    write_file("journal", arena_format(workspace->arena, "%s{\"format\":1,\"ru", read_file(workspace, "journal")));
    tune_until_killed(fixture, 0, "checking the winner");
    int measured = trial_lines(workspace);

    /* Another starting point would lead a search elsewhere, but not before it has the journal's trials back. */
    AnswerList elsewhere = {0};
    PUSH(workspace->arena, elsewhere, (Answer){"kind", SOUND});
    PUSH(workspace->arena, fixture->request.leads, (Lead){"cpu", elsewhere});
    TuneResult result = fixture_tune(fixture);
    assert_contains(text_string(&fixture->notes), "resuming an interrupted run");
    assert_int_equal(winning_kind(result), SOUND);
    assert_int_equal(result.trials, 5);
    assert_int_equal(kind_tried(result, 4), SOUND);
    assert_int_equal(trial_lines(workspace), measured);
    for (int kind = WRONG; kind <= KILLS_SPECIALIZER; kind++)
        assert_int_equal(lines_with(workspace, kind), 1);
}

static void after_an_edit_an_interrupted_run_gives_choices_but_no_times(void **state)
{
    Workspace *workspace = *state;
    Fixture *fixture = prepare(workspace->arena);
    tune_until_killed(fixture, 5, NULL);
    int measured = trial_lines(workspace);

    fixture_import(fixture, TWICE("    if (n < 0) return;\n"), "n=1024");
    fixture->request.evaluations = 2;
    assert_int_equal(winning_kind(fixture_tune(fixture)), SOUND);
    assert_contains(
        text_string(&fixture->notes),
        "the function has changed since a run was interrupted; its times are dropped, and its best choices");
    assert_in_range(trial_lines(workspace), measured + 2, measured + 4);
}

static TuneResult tune_and_store(Fixture *fixture)
{
    TuneResult result = fixture_tune(fixture);
    fixture->request.known = entries_of(fixture->notes.arena, &fixture->request, &result, NULL);
    return result;
}

static void a_stored_winner_stays_until_it_is_beaten(void **state)
{
    Fixture *fixture = prepare(((Workspace *)*state)->arena);
    fixture->request.evaluations = 1;
    assert_int_equal(winning_kind(tune_and_store(fixture)), SLOW);

    /* Its old time plays no part. */
    fixture->request.known.items[0].seconds = 1e-12;
    fixture->request.evaluations = 5;
    TuneResult result = tune_and_store(fixture);
    assert_int_equal(winning_kind(result), SOUND);
    assert_null(result.devices.items[0].stored);

    fixture->request.known.items[0].seconds = 1e3;
    fixture->request.evaluations = 1;
    result = fixture_tune(fixture);
    assert_int_equal(winning_kind(result), SOUND);
    assert_non_null(result.devices.items[0].stored);

    /* It is the stored text that is checked, and thoroughly. */
    Entry *entry = &fixture->request.known.items[0];
    entry->text = replaced(fixture->notes.arena, entry->text, STATEMENT, "y[i] = 2 * x[i] + (n != 1024);");
    result = fixture_tune(fixture);
    assert_int_equal(winning_kind(result), SLOW);
    assert_null(result.devices.items[0].stored);
    assert_true(result.devices.items[0].stored_failed);
    assert_contains(text_string(&fixture->warnings), "the stored winner no longer passes its checks");
}

/* For long enough to be noticed. The spinners are orphans, so that their time is not the tuner's own. */
static void crowd_the_machine(void)
{
    pid_t child = fork();
    if (child == 0) {
        double end = clock_seconds() + 1.2;
        for (int spinner = 0; spinner < 2; spinner++)
            if (fork() == 0) {
                while (clock_seconds() < end)
                    continue;
                _exit(0);
            }
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    sleep(1);
}

static void a_busy_night_does_not_unseat_a_winner_that_uses_threads(void **state)
{
    Fixture *fixture = fixture_new(((Workspace *)*state)->arena, TWICE(""));
    fixture_offer(fixture, SLOW, "{\n#pragma omp parallel num_threads(1)\n" SLOW_STATEMENT "\n}");
    fixture_offer(fixture, SOUND, STATEMENT);
    fixture->request.evaluations = 1;
    tune_and_store(fixture);

    /* As if its threads had made it the fastest, on a quiet machine. */
    Entry *entry = fixture->request.known.items;
    entry->seconds = 1e-12;
    entry->busy = 0;
    fixture->request.evaluations = 2;
    fixture->interrupt_at = "racing the stored winner";
    fixture->stop = crowd_the_machine;
    TuneResult result = fixture_tune(fixture);
    assert_int_equal(winning_kind(result), SLOW);
    assert_non_null(result.devices.items[0].stored);
    assert_contains(text_string(&fixture->notes), "lost to a variant, but stays: the machine is busier");

    /* What beats its record even so is better on any night. */
    entry->seconds = 1e3;
    assert_int_equal(winning_kind(fixture_tune(fixture)), SOUND);
}

static void winners_under_other_conditions_are_tried_after_the_defaults(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Fixture *fixture = prepare(arena);
    PUSH(arena, fixture->request.pins, (Answer){"kind", SOUND});
    tune_and_store(fixture);
    fixture->request.pins.count = 0;
    fixture->request.evaluations = 2;

    fixture->request.known.items[0].compiler = "an older one";
    TuneResult result = fixture_tune(fixture);
    assert_contains(text_string(&fixture->notes), "the compiler has changed since the config's entry was tuned; its "
                                                  "times are dropped, and its choices seed the search");
    assert_int_equal(kind_tried(result, 1), SOUND);
    assert_null(result.devices.items[0].stored);

    fixture_import(fixture, TWICE(""), "n=500");
    fixture->request.known.items[0].device.name = "another processor";
    assert_int_equal(kind_tried(fixture_tune(fixture), 1), SOUND);
    assert_contains(text_string(&fixture->notes), "starts from what did best at other sizes or on other devices");
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_run_that_is_killed_again_and_again_repeats_no_trial),
        WORKSPACE_TEST(after_an_edit_an_interrupted_run_gives_choices_but_no_times),
        WORKSPACE_TEST(a_stored_winner_stays_until_it_is_beaten),
        WORKSPACE_TEST(a_busy_night_does_not_unseat_a_winner_that_uses_threads),
        WORKSPACE_TEST(winners_under_other_conditions_are_tried_after_the_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
