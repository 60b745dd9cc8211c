/* The inside of a bench, for the files that implement bench.h. */
#ifndef WHET_AUTOTUNE_MEASURE_BENCH_STATE_H
#define WHET_AUTOTUNE_MEASURE_BENCH_STATE_H

#include "autotune/measure/case.h"
#include "autotune/measure/folder.h"

/* About how long the samples of one timing take together. */
#define TIMING_SECONDS 0.1

/* How long the compiler may take. */
#define BUILD_SECONDS 120.0

typedef struct {
    const Library *library;
    Trial trial;
} Passed;

typedef struct {
    const Library *library;
    double seconds; /* the least of its timings */
} Pace;

struct Bench {
    Arena *arena;
    BenchRequest request;
    Folder folder; /* for the libraries */
    LIST(const Library *) libraries;
    Checker checker;
    Placement natural; /* where arrays lie while they are timed */

    const Library *own; /* the original in the user's build */
    Baseline baseline;
    double original_seconds; /* of the reference at the tuned sizes, or as long as it was given */
    double patience;         /* seconds that one call of the original may take at the tuned sizes */

    Case tuned;
    LIST(Passed) passed; /* the variants that have been right on it, of those timed on resident arrays */
    LIST(Pace) paces;

    /* Where the original is too slow at the tuned sizes, variants are checked against it on `smaller`. If it never
     * finished on `tuned`, the first variant that passes on `smaller` stands in for it there. */
    bool slow;
    Case smaller;
    const Library *stand_in;
    int agreements, disagreements; /* of other variants with it */
};

/* Adds to the baseline's notes. */
void bench_note(Bench *bench, const char *text);

/* Notes each way in which the checks of a bench that has just opened prove less than usual. */
void bench_note_caveats(Bench *bench);

/* Builds the text, or finds it built. Returns NULL after setting the trial's status and message. */
const Library *bench_build(Bench *bench, Candidate candidate, bool serial, Trial *failure);

/* The same for a variant; or the user's own build, for a candidate without a text. */
const Library *bench_library(Bench *bench, Candidate candidate, Trial *failure);

/* How long one call may take. `to_beat` may be 0. */
double bench_call_limit(const Bench *bench, const Library *library, double to_beat);

/* Makes one call of a variant on a case, and judges it. `seconds` of the result is that call's. */
Trial bench_check(Bench *bench, Case *checked, const Library *library, Placement placement, double to_beat);

/* The same at the tuned sizes, by way of `smaller` and the stand-in where the original is slow. */
Trial bench_check_tuned(Bench *bench, const Library *library, Placement placement, double to_beat);

#endif
