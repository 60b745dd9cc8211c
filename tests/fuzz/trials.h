/* Takes a batch of functions through whet, the compiler and their runs. Whatever may crash does so in a child. */
#ifndef WHET_TESTS_FUZZ_TRIALS_H
#define WHET_TESTS_FUZZ_TRIALS_H

#include "tests/fuzz/coverage.h"
#include "tests/fuzz/runs.h"

typedef struct {
    Device device;
    const char *compiler, *optimization;
    const char *folder;                                     /* for files that do not outlive a trial */
    const char *(*plant)(Arena *arena, const char *source); /* if set, changes what whet is given */
    bool scripts;                                           /* variants come from random scripts */
} Fuzzer;

enum { RUN_COUNT = 7 }; /* the most that a trial has */

/* INVALID is the generator's own fault: the function is not C. */
typedef enum { PASSED, INVALID, WHET_FAILED, BUILD_FAILED, RUN_FAILED } Verdict;

typedef struct {
    Function function;
    Device device;
    long tuned[SIZE_COUNT + 1 + BLOCK_COUNT];
    AnswerList answers;
    Random random; /* draws the answers, if `draw` */
    bool draw;
    const char *script; /* drawn in the place of the answers; or NULL */
    const char *optimization;
    RunList runs;

    struct {
        Verdict verdict;
        const char *symptom, *text;
        Coverage coverage;
        int outlined;
        int compared, tuned_runs; /* runs that were defined; and those of them with no fallback */
        int failed_run;
        bool threaded;
    } outcome;
} Trial;

/* The seed's function, sizes and runs. Its answers are drawn when it is first tried. */
Trial random_trial(Arena *arena, const Fuzzer *fuzzer, long seed);

/* Fills in the outcomes. The functions must have different names. */
void try_batch(Arena *arena, const Fuzzer *fuzzer, Trial *trials, int count);

#endif
