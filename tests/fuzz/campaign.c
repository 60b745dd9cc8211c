#include "tests/fuzz/campaign.h"

#include "tests/fuzz/shrink.h"

#include <stdio.h>

enum { BATCH = 10 };

static void count_trial(Tally *tally, const Trial *trial)
{
    tally->programs++;
    tally->outlined += trial->outcome.outlined > 0;
    tally->threaded += trial->outcome.threaded;
    tally->failures += trial->outcome.verdict != PASSED;
    tally->runs += trial->outcome.outlined ? trial->runs.count : 0;
    tally->compared += trial->outcome.compared;
    tally->tuned_runs += trial->outcome.tuned_runs;
    for (int k = 0; k < FEATURE_COUNT; k++)
        tally->features[k] += trial->outcome.tuned_runs && trial->outcome.coverage.has[k];
}

static void print_tally(const Tally *tally)
{
    printf("%ld programs: %ld failed, %ld had a region replaced, %ld started OpenMP threads\n", tally->programs,
           tally->failures, tally->outlined, tally->threaded);
    printf("%ld runs: %ld were defined and compared, %ld of those with no fallback\nsteps:", tally->runs,
           tally->compared, tally->tuned_runs);
    for (int k = 0; k < FEATURE_COUNT; k++)
        printf(" %s=%ld", feature_name(k), tally->features[k]);
    printf("\n");
}

/* `tries` bounds the shrinking of each failure. */
Tally fuzz(const Fuzzer *fuzzer, long first, long count, int tries)
{
    Tally tally = {0};
    for (long seed = first; seed < first + count;) {
        Arena *scratch = arena_new();
        Trial trials[BATCH];
        int size = 0;
        while (size < BATCH && seed < first + count)
            trials[size++] = random_trial(scratch, fuzzer, seed++);
        try_batch(scratch, fuzzer, trials, size);
        for (int k = 0; k < size; k++) {
            count_trial(&tally, &trials[k]);
            if (trials[k].outcome.verdict == PASSED)
                continue;
            Trial small = shrink(scratch, fuzzer, trials[k], trials[k].outcome.verdict == INVALID ? 0 : tries);
            printf("%s\n", describe(scratch, &small));
            (void)fflush(stdout);
        }
        arena_free(scratch);
    }
    print_tally(&tally);
    return tally;
}
