/* How the lengths of the arrays follow from the integer arguments, at the tuned values and at others. */
#ifndef WHET_AUTOTUNE_MEASURE_SHAPE_H
#define WHET_AUTOTUNE_MEASURE_SHAPE_H

#include "autotune/measure/arguments.h"

/* The parameter's position, or -1. */
int parameter_index(const Program *program, const char *name);

/* How many numbers one element of an array has, if they are of one type and nothing lies between them; otherwise 0. */
size_t numbers_in_element(const Parameter *parameter);

/* The elements that an array needs when the integer parameters are `integers`: by its --extent, else as inferred, else
 * as many as it has. Returns NULL, or why there is no telling. */
const char *shape_length(Arena *arena, const Arguments *arguments, int array, const long *integers, size_t *elements);

/* Whether the array comes from --input and holds integers, which may be subscripts or sizes. */
bool shape_is_fixed(const Arguments *arguments, int array);

/* Whether a check may give the parameter another value: it is a positive size, and no fixed array is tied to it. */
bool shape_is_free(Arena *arena, const Arguments *arguments, int parameter);

/* The tuned integers, with each free size lowered to `cap` if it is above. */
long *shape_capped(Arena *arena, const Arguments *arguments, long cap);

bool shape_equal(const Arguments *arguments, const long *a, const long *b);

/* "m=3, n=17": the sizes among `integers`. */
const char *shape_text(Arena *arena, const Arguments *arguments, const long *integers);

#endif
