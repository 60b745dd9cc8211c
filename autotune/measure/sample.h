/* One set of arguments, and what calls made of them, in a file in memory that whet and the worker share.
 *
 * It outlives a worker that crashes. The worker maps it read-only, so a wild store cannot change what is expected. */
#ifndef WHET_AUTOTUNE_MEASURE_SAMPLE_H
#define WHET_AUTOTUNE_MEASURE_SAMPLE_H

#include "autotune/measure/arguments.h"

/* C promises 127 parameters. Each has a slot; then comes one for each global, and last one for the return value. */
enum { MAX_PARAMETERS = 127, MAX_SLOTS = MAX_PARAMETERS + MAX_GLOBALS + 1 };

/* What a slot holds; NULL for the return value. */
const Parameter *slot_parameter(const Program *program, int slot);

/* NULL unless the slot is a global's. */
const Global *slot_global(const Program *program, int slot);

/* The file has a section for the arguments on entry, and one for what each kind of call left in them. */
typedef enum { SECTION_INPUT, SECTION_EXPECTED, SECTION_PRECISE, SECTION_TRIAL, SECTION_COUNT } Section;

typedef struct {
    size_t offset, bytes; /* within a section */
    size_t element_bytes;
    bool array;
    bool global;  /* an array that lies in the library that is called */
    bool written; /* a call may change it, so timing restores it */
} Slot;

/* The start of the file. */
typedef struct {
    int slot_count;
    size_t section_bytes;
    Slot slots[MAX_SLOTS];
    bool changed[SECTION_COUNT][MAX_SLOTS]; /* a slot that a call left alone is not copied to its section */
} Layout;

typedef struct {
    const Arguments *arguments;
    const long *integers;
    int descriptor;
    Layout *layout;
    unsigned long version; /* counts the fillings */
} Sample;

size_t layout_offset(const Layout *layout, Section section, int slot);
size_t layout_bytes(const Layout *layout); /* of the whole file */

/* Makes room for the arguments at these integers. Returns NULL, or why it cannot. Close it in either case. */
const char *sample_open(Arena *arena, const Arguments *arguments, const long *integers, Sample *sample);
void sample_close(Sample *sample);

typedef struct {
    unsigned long seed;
    unsigned long draw; /* in draw 0, supplied arrays are as given; in others their floats are slightly different */
    bool positive;      /* random numbers are all above 0 */
    const char *const *initial; /* the bytes that each global starts with; NULL for one that is all zero */
} Draw;

/* The same draw always gives the same contents. */
void sample_fill(Sample *sample, Draw draw);

/* Whether a draw gives the global random floats in the place of its zeros. */
bool draw_fills_global(Draw draw, const Program *program, int index);

const char *sample_contents(const Sample *sample, Section section, int slot);

/* The parameter's or global's name, or "the return value". */
const char *sample_name(const Sample *sample, int slot);

/* Takes SECTION_TRIAL as what is expected. */
void sample_adopt_trial(Sample *sample);

/* Narrows `written` to the arrays that SECTION_EXPECTED changed. */
void sample_learn_writes(Sample *sample);

#endif
