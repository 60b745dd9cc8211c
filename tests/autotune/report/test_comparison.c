/* The table and the CSV of a comparison, from races that are made up. */
#include "autotune/report/comparison.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

static Comparison two_by_two(Arena *arena)
{
    Comparison comparison = {.seeds = 2};
    PUSH(arena, comparison.settings, (Setting){"default", ""});
    PUSH(arena, comparison.settings, (Setting){"other", "--choose \"a,b\"=1"});
    PUSH(arena, comparison.kernels, (Kernel){.name = "first.c"});
    PUSH(arena, comparison.kernels, (Kernel){.name = "second.c"});
    return comparison;
}

/* The original takes one second. A speed-up of 0 stands for a failure. */
static void add_heat(Arena *arena, Comparison *comparison, int kernel, long seed, double first, double second)
{
    Entry entry = sample_entry(arena, 10);
    Heat heat = {kernel, seed, .entrants = NEW_ARRAY(arena, Entrant, 2), .original.trial.seconds = 1};
    PUSH(arena, heat.original.seconds, 1.0);
    for (int setting = 0; setting < 2; setting++) {
        double speedup = setting ? second : first;
        Entrant *entrant = &heat.entrants[setting];
        if (speedup == 0) {
            entrant->problem = "it broke\nbadly";
            continue;
        }
        *entrant = (Entrant){.entry = arena_copy(arena, &entry, sizeof entry),
                             .trials = 30,
                             .series.trial.seconds = 1 / speedup,
                             .speedup.interval = {speedup, speedup - 1, speedup + 1, 0.95, 1},
                             .relative.interval.speedup = speedup / first};
        PUSH(arena, entrant->series.seconds, 1 / speedup);
    }
    PUSH(arena, comparison->heats, heat);
}

static void means_are_geometric_and_the_interval_is_over_seeds(void **state)
{
    Comparison comparison = two_by_two(*state);
    add_heat(*state, &comparison, 0, 0, 2, 1);
    add_heat(*state, &comparison, 1, 0, 16, 8);
    add_heat(*state, &comparison, 0, 1, 8, 16);
    add_heat(*state, &comparison, 1, 1, 16, 2);
    assert_string_equal(comparison_table(*state, &comparison),
                        "speed-up over the original    default      other\n"
                        "first.c                         4.00x      4.00x\n"
                        "second.c                       16.00x      4.00x\n"
                        "geometric mean                  8.00x      4.00x\n"
                        "trials, on average               30.0       30.0\n"
                        "\n"
                        "other is 0.500 times as fast as default (0.500 to 0.500 at 95%, over 2 seeds), and ahead in 1 "
                        "of 4 races\n");
}

static void a_race_with_a_failure_counts_for_no_setting(void **state)
{
    Comparison comparison = two_by_two(*state);
    add_heat(*state, &comparison, 0, 0, 2, 4);
    add_heat(*state, &comparison, 1, 0, 100, 0);
    const char *table = comparison_table(*state, &comparison);
    assert_contains(table, "second.c                            -     failed\n"
                           "geometric mean                  2.00x      4.00x\n");
    assert_contains(table, "other is 2.000 times as fast as default, and ahead in 1 of 1 race\n");
}

static void cells_are_quoted_and_rows_are_whole(void **state)
{
    Comparison comparison = two_by_two(*state);
    add_heat(*state, &comparison, 0, 0, 4, 0);
    const char *csv = comparison_csv(*state, &comparison);
    assert_contains(csv, "\nfirst.c,default,,0,ok,,30,0,0.000,variant,0.25,1,false,4,3,5,1,,,0.95,"
                         "cpu,Some CPU,,2,\"avx2,fma\",gcc 12,0.1.0,1,0.25,1\n"
                         "first.c,other,\"--choose \"\"a,b\"\"=1\",0,failed,\"it broke\nbadly\",0,0,0.000,");
    assert_int_equal(count_occurrences(csv, ","), 3 * 29 + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(means_are_geometric_and_the_interval_is_over_seeds),
        ARENA_TEST(a_race_with_a_failure_counts_for_no_setting),
        ARENA_TEST(cells_are_quoted_and_rows_are_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
