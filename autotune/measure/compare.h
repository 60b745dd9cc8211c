/* Compares what two calls left in a sample: bit for bit, or by how far their floats lie from a more precise run. */
#ifndef WHET_AUTOTUNE_MEASURE_COMPARE_H
#define WHET_AUTOTUNE_MEASURE_COMPARE_H

#include "autotune/measure/sample.h"

/* These describe the first difference between `section` and SECTION_EXPECTED, to follow "it"; or return NULL if there
 * is none. Any NaN equals any other. The second overlooks the floats of arrays that both calls changed. */
const char *compare_bits(Arena *arena, const Sample *sample, Section section);
const char *compare_all_but_rounding(Arena *arena, const Sample *sample, Section section);

/* Where SECTION_EXPECTED has a pointer to memory that is no argument's and not static, to follow "it"; or NULL. */
const char *compare_find_allocation(Arena *arena, const Sample *sample);

/* The numbers of one floating type in one slot. They share a scale and a bound. */
typedef struct {
    int slot;
    Scalar scalar;
} Output;

typedef LIST(Output) OutputList;

/* All that the function could write, whether it does or not. */
OutputList float_outputs(Arena *arena, const Program *program);

typedef struct {
    double error; /* the largest; infinite if a number is finite where it should not be, or the reverse */
    size_t at;    /* the byte offset of that number in its slot */
} Deviation;

/* How far `section` lies from `truth`, which is SECTION_PRECISE, or SECTION_EXPECTED where there is no better. */
Deviation compare_deviation(const Sample *sample, Output output, Section section, Section truth);

typedef struct {
    double scale;   /* the largest magnitude, leaving out those that are not finite or only mark "none yet" */
    size_t written; /* how many of the numbers the original changed */
    bool has_nan;
} Magnitude;

/* Of SECTION_EXPECTED. */
Magnitude compare_magnitude(const Sample *sample, Output output);

/* "gave `y[3]` = 0.5 where the original gives 0.25". */
const char *compare_describe(Arena *arena, const Sample *sample, Section section, Output output, size_t at);

/* The distance from 1 to the next number of a floating type. A long double is held to the bound of a double. */
double float_epsilon(Scalar scalar);

#endif
