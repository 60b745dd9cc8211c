/* A sample together with what the original makes of it: all that is needed to say whether a variant is right on it. */
#ifndef WHET_AUTOTUNE_MEASURE_CASE_H
#define WHET_AUTOTUNE_MEASURE_CASE_H

#include "autotune/measure/bench.h"
#include "autotune/measure/compare.h"
#include "autotune/measure/runner.h"

/* So many outputs, or draws of one, make the original's largest error a fair measure. */
enum { POOLED_OUTPUTS = 16 };

/* What all the cases of one bench share. */
typedef struct {
    Arena *arena;
    const Arguments *arguments;
    Runner runner;
    const Library *original; /* built as a reference */
    const Library *precise;
    OutputList outputs;
    bool exact;
    double tolerance;
    int ulps;               /* of an output's scale, allowed on top of the original's error */
    double precise_seconds; /* the most that one precise run may take */
    double pooling_seconds; /* the most that further draws for one case may take */
    Draw draw;              /* all but the draw's number */
    Placement strictest;    /* PLACE_AT_END, unless the original needs its arrays aligned */
} Checker;

/* The original on one output, as the largest over the draws so far. */
typedef struct {
    double error, scale;
    size_t written; /* the sum */
} Accuracy;

/* It must stay at one address from case_open to case_close. */
typedef struct {
    Sample sample;
    unsigned long draw;
    unsigned nudge;     /* as in Draw */
    double seconds;     /* that the references took on it */
    Accuracy *accuracy; /* one for each of the checker's outputs; NULL until the precise run */
    Section truth;      /* SECTION_EXPECTED if there is no precise run */
    int draws;          /* that `accuracy` has seen */
    bool too_slow;      /* to run the original on it again for each variant that fails */
} Case;

/* Fills a sample and runs the original on it, for up to `seconds`. Close the case whatever the result. */
Call case_open(Checker *checker, Case *checked, const long *integers, unsigned long draw, double seconds);
void case_close(Checker *checker, Case *checked);

/* Makes the precise run, which case_judge otherwise does if it needs it. After a failure, variants are held to the
 * original's own results. */
Call case_calibrate(Checker *checker, Case *checked);

/* Calibrates a case on which the precise run is too slow, by estimating the original's error from a smaller one. */
void case_extrapolate(Checker *checker, Case *checked, const Case *smaller);

/* Judges what a call left in SECTION_TRIAL. It may run the references again, so the worker can be replaced. */
Trial case_judge(Checker *checker, Case *checked);

/* Runs the original again, and says why it is no fair reference on this case, to follow "it"; or returns NULL. */
const char *case_doubt(Checker *checker, Case *checked, Placement placement, double seconds);

#endif
