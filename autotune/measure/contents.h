/* What an array holds in one draw: random numbers, or what --input supplied. */
#ifndef WHET_AUTOTUNE_MEASURE_CONTENTS_H
#define WHET_AUTOTUNE_MEASURE_CONTENTS_H

#include "autotune/measure/sample.h"

/* Fills `elements` of the array. Supplied contents repeat if they are too few. If they are too many, each draw takes
 * another stretch of them, the same one of all arrays that are equally long, unless it is `from_start`.
 * `position` is the parameter's. */
void contents_fill(char *bytes, size_t elements, const Parameter *parameter, const Argument *argument, Draw draw,
                   int position);

/* Whether Draw.fractions makes a difference to it. */
bool contents_have_whole_floats(const Parameter *parameter, const Argument *argument);

/* Makes the array's floats random, and leaves its integers alone. */
void contents_fill_floats(char *bytes, size_t elements, const Parameter *parameter, Draw draw, int position);

#endif
