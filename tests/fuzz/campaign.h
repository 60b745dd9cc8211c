/* Tries a range of seeds, prints each failure, and counts what was really exercised. */
#ifndef WHET_TESTS_FUZZ_CAMPAIGN_H
#define WHET_TESTS_FUZZ_CAMPAIGN_H

#include "tests/fuzz/trials.h"

typedef struct {
    long programs, outlined, threaded, failures;
    long runs, compared, tuned_runs;
    long features[FEATURE_COUNT]; /* the variants that had each, and ran without a fallback */
} Tally;

/* Tries `count` seeds from `first`, and prints the failures and the tally. `tries` bounds each shrinking. */
Tally fuzz(const Fuzzer *fuzzer, long first, long count, int tries);

#endif
