/* The parts of a bench that differ where its arguments have a standard. */
#ifndef WHET_AUTOTUNE_MEASURE_STANDARD_STATE_H
#define WHET_AUTOTUNE_MEASURE_STANDARD_STATE_H

#include "autotune/measure/bench_state.h"
#include "autotune/measure/standard.h"

/* Runs the reference, and finds and times a baseline. Returns NULL, or what is wrong with the input. */
const char *standard_open(Bench *bench, double budget);

/* As case_judge() and bench_verify(). */
Trial standard_judge(const Checker *checker, const Sample *sample);
Verdict standard_verify(Bench *bench, const Library *library);

/* What a slot should hold, and whether `got` is near enough to that. */
const char *expected_contents(const Sample *sample, const Expectation *expectation);
Trial expectation_judge(const Checker *checker, const Sample *sample, const Expectation *expectation, const char *got);

/* Notes the mistakes that the arguments would hide. Returns NULL, or why they would hide nearly all. */
const char *standard_find_blind_spots(Bench *bench);

#endif
