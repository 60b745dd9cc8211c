/* One set of arguments, and what calls made of them, in a file in memory that whet and the worker share.
 *
 * It outlives a worker that crashes. The worker maps it read-only, so a wild store cannot change what is expected. */
#ifndef WHET_AUTOTUNE_MEASURE_SAMPLE_H
#define WHET_AUTOTUNE_MEASURE_SAMPLE_H

#include "autotune/measure/layout.h"

typedef struct {
    const Arguments *arguments;
    const long *integers;
    int descriptor;
    Layout *layout;
    unsigned long version; /* counts the fillings */
} Sample;

/* What a slot holds; NULL if that is a global pointer itself. */
const Parameter *slot_parameter(const Sample *sample, int slot);

/* Makes room for the arguments at these integers. Returns NULL, or why it cannot. Close it in either case. */
const char *sample_open(Arena *arena, const Arguments *arguments, const long *integers, Sample *sample);
void sample_close(Sample *sample);

typedef struct {
    unsigned long seed;
    unsigned long draw; /* in draw 0, supplied arrays are as given; in others their floats are slightly different */
    bool fractions;     /* supplied floats that are all whole, as at the start of a run, get small fractions */
    bool positive;      /* random numbers are all above 0 */
    unsigned nudge;     /* unless it is 0, it draws the last bits of supplied floats, so that equal ones differ */
    const char *const *initial; /* one a parameter: the bytes that a global starts with, unless they are all zero */
    bool from_start;            /* a supplied array that is too long lends its start */
} Draw;

/* The same draw always gives the same contents. */
void sample_fill(Sample *sample, Draw draw);

/* Whether a draw makes up the array's floats. Those of a global take the place of its zeros. */
bool draw_fills_floats(Draw draw, const Arguments *arguments, int array);

/* A copy of what a global holds in SECTION_TRIAL, for Draw.initial. */
const char *sample_initial(Arena *arena, const Sample *sample, int slot);

const char *sample_contents(const Sample *sample, Section section, int slot);

/* Takes SECTION_TRIAL as what is expected. */
void sample_adopt_trial(Sample *sample);

/* Narrows `written` to the arrays that SECTION_EXPECTED changed. */
void sample_learn_writes(Sample *sample);

#endif
