/* How the lengths of the arrays follow from the integer arguments, at the tuned values and at others. */
#ifndef WHET_AUTOTUNE_MEASURE_SHAPE_H
#define WHET_AUTOTUNE_MEASURE_SHAPE_H

#include "autotune/measure/arguments.h"
#include "autotune/measure/names.h"

bool is_pointer(const Parameter *parameter);
bool holds_pointers(const Program *program, int array);

/* Whether it is a global, or a field of one. */
bool lies_in_library(const Program *program, int parameter);

/* How many numbers one element of an array has, if they are of one type and nothing lies between them; otherwise 0. */
size_t numbers_in_element(const Parameter *parameter);

/* The elements that an array's first row needs when the integer parameters are `integers`: by its --extent, else as
 * inferred, else as many as it has. Returns NULL, or why there is no telling. */
const char *shape_length(Arena *arena, const Arguments *arguments, int array, const long *integers, size_t *elements);

/* The same for all rows. `holder` has those of a member's holder, and is NULL for any other array. */
const char *shape_rows(Arena *arena, const Arguments *arguments, int array, const long *integers, const Rows *holder,
                       Rows *rows);

/* Whether the array keeps its length and its contents in every check: they are given, and are integers, which may be
 * subscripts or sizes, or rows of different lengths; or it holds the pointers to such rows. */
bool shape_is_fixed(const Arguments *arguments, int array);

/* Whether a check may give the parameter another value: it is a positive size, and no fixed array is tied to it. */
bool shape_is_free(Arena *arena, const Arguments *arguments, int parameter);

/* The tuned integers, with each free size lowered to `cap` if it is above. */
long *shape_capped(Arena *arena, const Arguments *arguments, long cap);

bool shape_equal(const Arguments *arguments, const long *a, const long *b);

/* "m=3, n=17": the sizes among `integers`. */
const char *shape_text(Arena *arena, const Arguments *arguments, const long *integers);

#endif
