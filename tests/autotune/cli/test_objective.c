/* What `whet explain` says of an entry that was not tuned for time. */
#include "autotune/cli/explanation.h"
#include "autotune/cli/page/page.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

static void assert_both_say(Arena *arena, Entry entry, const char *part)
{
    ReviewList reviews = {0};
    PUSH(arena, reviews, review_of(arena, archive_read(arena, "absent"), &entry));
    assert_contains(explanation_text(arena, reviews.items), part);
    assert_contains(page_text(arena, reviews), part);
}

static void the_figures_that_chose_the_winner_are_shown(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = sample_entry(arena, 8);
    entry.original_won = entry.original.lower_bound = false;
    entry.goal = (Goal){.objective = OBJECTIVE_ACCURACY, .slowdown = 2};
    entry.error = 3e-7;
    entry.original.error = 1e-5;
    assert_both_say(arena, entry, "Its error is 3e-07 against the original");

    entry.goal = (Goal){.objective = OBJECTIVE_ENERGY};
    entry.joules = 2;
    entry.original.joules = 0;
    assert_both_say(arena, entry, "A call needs 2.00 J on the card alone.");
    entry.original.joules = 6;
    entry.energy_interval = (SpeedupInterval){0};
    assert_both_say(arena, entry, "6.00 J: 3.00x.");
    entry.energy_interval = (SpeedupInterval){3.1, 2.9, 3.2, 0.95, 9};
    assert_both_say(arena, entry, "6.00 J: 3.10x (2.90 to 3.20 at 95%).");
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(the_figures_that_chose_the_winner_are_shown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
