/* What messages call a slot, and a place in one. */
#ifndef WHET_AUTOTUNE_MEASURE_PLACES_H
#define WHET_AUTOTUNE_MEASURE_PLACES_H

#include "autotune/measure/sample.h"

/* The parameter's name, or "the return value". */
const char *slot_name(const Sample *sample, int slot);

/* "rows[3]", or the plain name of an array that has one row. */
const char *row_name(Arena *arena, const Sample *sample, int slot, size_t row);

/* What lies `at` bytes into a slot's contents, quoted: "`y[3]`", "`m->cols`", "`p[2]`, at byte 8,". */
const char *place_name(Arena *arena, const Sample *sample, int slot, size_t at);

#endif
