/* From a journal to the search behind an entry, and from that to the choices that mattered. */
#include "autotune/record/digest.h"
#include "autotune/report/influence.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

#include <string.h>

static void add_start(Text *journal, const char *run, long n)
{
    text_add(journal,
             "{\"format\":1,\"run\":\"%s\",\"event\":\"start\",\"function\":\"scale\",\"hash\":\"0123456789abcdef\","
             "\"arguments\":{\"n\":\"%ld\"},\"devices\":{\"cpu\":{\"name\":\"Some CPU\"}}}\n",
             run, n);
}

static void add_event(Text *journal, const char *run, const char *event, const char *digest, const char *status,
                      const char *message, double seconds)
{
    text_add(journal,
             "{\"format\":1,\"run\":\"%s\",\"event\":\"%s\",\"device\":\"cpu\",\"digest\":\"%s\",\"choices\":{\"k\":1},"
             "\"status\":\"%s\",\"message\":\"%s\",\"seconds\":%g}\n",
             run, event, digest, status, message, seconds);
}

static History history_from(const Text *journal, const Entry *entry)
{
    write_file("journal", text_string(journal));
    return history_of(journal->arena, archive_read(journal->arena, "journal"), entry);
}

static void each_variant_counts_once_and_failures_are_grouped(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = sample_entry(arena, 10);
    const char *winner = digest_of(arena, entry.text, strlen(entry.text));
    Text journal = {.arena = arena};
    add_start(&journal, "a", 10);
    add_event(&journal, "a", "trial", "first", "ok", "", 4);
    add_event(&journal, "a", "trial", "crash", "crashed", "Segmentation fault", 0);
    add_event(&journal, "a", "trial", "slow", "cut_short", "", 9);
    text_add(&journal, "{\"format\":1,\"run\":\"a\",\"ev\n");
    add_start(&journal, "a", 10); /* resumed */
    add_event(&journal, "a", "trial", "off", "inaccurate", "y[3] is off by 1e-3", 0);
    add_event(&journal, "a", "trial", "near", "ok", "", 2.05);
    add_event(&journal, "a", "trial", "lucky", "ok", "", 1);
    for (int seconds = 1; seconds <= 3; seconds++)
        add_event(&journal, "a", "trial", winner, "ok", "", seconds);
    add_event(&journal, "a", "check", "lucky", "inaccurate", "y[17] is off by -0.5", 0);

    History history = history_from(&journal, &entry);
    assert_int_equal(history.attempts.count, 7);
    assert_int_equal(history_count(&history, ATTEMPT_CUT_SHORT), 1);
    assert_int_equal(history_fastest(&history), 6);
    assert_true(history.attempts.items[6].is_winner && history.attempts.items[6].seconds == 2);
    assert_int_equal(history_first_within(&history, 1.05), 4);
    assert_int_equal(history.failures.count, 2);
    assert_string_equal(history.failures.items[0].status, "inaccurate");
    assert_int_equal(history.failures.items[0].count, 2);
}

static void another_run_is_not_taken_for_the_entrys(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = sample_entry(arena, 10);
    const char *winner = digest_of(arena, entry.text, strlen(entry.text));
    assert_contains(history_of(arena, archive_read(arena, "journal"), &entry).absence, "is not there");

    Text journal = {.arena = arena};
    add_start(&journal, "other size", 20);
    add_event(&journal, "other size", "trial", winner, "ok", "", 1);
    add_start(&journal, "other winner", 10);
    add_event(&journal, "other winner", "trial", "rival", "ok", "", 2);
    assert_contains(history_from(&journal, &entry).absence, "has no trials for this entry");

    add_start(&journal, "own", 10);
    add_event(&journal, "own", "trial", winner, "ok", "", 3);
    add_event(&journal, "other winner", "trial", "rival 2", "ok", "", 4);
    History history = history_from(&journal, &entry);
    assert_int_equal(history.attempts.count, 1);
    assert_true(history.attempts.items[0].seconds == 3);
}

static void add_attempt(Arena *arena, AttemptList *attempts, int lanes, int idle, int tile)
{
    Attempt attempt = {.seconds = (lanes == 8 ? 1 : 4) * (tile == 16 ? 1.5 : 1)};
    PUSH(arena, attempt.choices, (Answer){"idle", idle});
    PUSH(arena, attempt.choices, (Answer){"lanes", lanes});
    PUSH(arena, attempt.choices, (Answer){"tile", tile});
    PUSH(arena, attempt.choices, (Answer){"fixed", 1});
    PUSH(arena, *attempts, attempt);
}

/* Most trials with idle=1 are fast, but only through the lanes that they come with. */
static void a_choice_is_not_credited_for_its_company(void **state)
{
    AttemptList attempts = {0};
    for (int trial = 0; trial < 40; trial++)
        add_attempt(*state, &attempts, trial < 20 ? 1 : 8, (trial < 20) == (trial % 5 == 0), trial % 2 ? 16 : 64);
    PUSH(*state, attempts, (Attempt){.choices = attempts.items[0].choices, .outcome = ATTEMPT_FAILED});

    InfluenceList influences = influences_of(*state, attempts);
    assert_int_equal(influences.count, 3);
    assert_string_equal(influences.items[0].choice, "lanes");
    assert_float_equal(influences.items[0].factor, 4, 0.15);
    assert_float_equal(influences.items[0].values.items[1].factor, 1, 1e-6);
    assert_string_equal(influences.items[1].choice, "tile");
    assert_float_equal(influences.items[1].factor, 1.5, 0.05);
    assert_float_equal(influences.items[2].factor, 1, 0.03);
}

/* The sides of a tile pay only together, which no sum of terms can show. */
static void the_fastest_trials_values_cost_nothing(void **state)
{
    static const int TRIALS[][3] = {{2, 6, 10}, {5, 1, 18}, {2, 1, 110}, {4, 2, 11}, {2, 2, 21}};
    AttemptList attempts = {0};
    for (int index = 0; index < COUNT_OF(TRIALS); index++) {
        Attempt attempt = {.seconds = TRIALS[index][2]};
        PUSH(*state, attempt.choices, (Answer){"vectors", TRIALS[index][0]});
        PUSH(*state, attempt.choices, (Answer){"rows", TRIALS[index][1]});
        PUSH(*state, attempts, attempt);
    }
    InfluenceList influences = influences_of(*state, attempts);
    assert_string_equal(influences.items[0].choice, "rows");
    assert_float_equal(influences.items[0].factor, 1.8, 1e-6);
    assert_int_equal(influences.items[1].values.items[0].value, 2);
    assert_float_equal(influences.items[1].values.items[0].factor, 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_variant_counts_once_and_failures_are_grouped),
        WORKSPACE_TEST(another_run_is_not_taken_for_the_entrys),
        ARENA_TEST(a_choice_is_not_credited_for_its_company),
        ARENA_TEST(the_fastest_trials_values_cost_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
