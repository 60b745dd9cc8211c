/* Tries a range of seeds, prints each failure, and counts what was really exercised. */
#ifndef WHET_TESTS_FUZZ_CAMPAIGN_H
#define WHET_TESTS_FUZZ_CAMPAIGN_H

#include "tests/fuzz/shrink.h"

enum { BATCH = 10 };

typedef struct {
    const char *pass;
    long uses;
} PassCount;

typedef struct {
    long programs, outlined, threaded, failures;
    long runs, compared, tuned_runs;
    LIST(PassCount) passes; /* in variants that ran without a fallback */
} Tally;

static void count_pass(Arena *arena, Tally *tally, const char *pass)
{
    FOR_EACH (known, tally->passes)
        if (!strcmp(known->pass, pass)) {
            known->uses++;
            return;
        }
    PUSH(arena, tally->passes, (PassCount){arena_format(arena, "%s", pass), 1});
}

static void count_trial(Arena *arena, Tally *tally, const Trial *trial)
{
    tally->programs++;
    tally->outlined += trial->outcome.outlined > 0;
    tally->threaded += trial->outcome.threaded;
    tally->failures += trial->outcome.verdict != PASSED;
    tally->runs += trial->outcome.outlined ? trial->runs.count : 0;
    tally->compared += trial->outcome.compared;
    tally->tuned_runs += trial->outcome.tuned_runs;
    if (trial->outcome.tuned_runs)
        FOR_EACH (pass, trial->outcome.passes)
            count_pass(arena, tally, *pass);
}

static void print_tally(const Tally *tally)
{
    printf("%ld programs: %ld failed, %ld had a region replaced, %ld started OpenMP threads\n", tally->programs,
           tally->failures, tally->outlined, tally->threaded);
    printf("%ld runs: %ld were defined and compared, %ld of those with no fallback\npasses:", tally->runs,
           tally->compared, tally->tuned_runs);
    FOR_EACH (count, tally->passes)
        printf(" %s=%ld", count->pass, count->uses);
    printf("\n");
}

/* `tries` bounds the shrinking of each failure. */
static Tally fuzz(Arena *arena, const Fuzzer *fuzzer, long first, long count, int tries)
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
            count_trial(arena, &tally, &trials[k]);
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

#endif
