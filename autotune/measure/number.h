/* Single numbers of any scalar type, in memory and as text. A long double holds each of them exactly. */
#ifndef WHET_AUTOTUNE_MEASURE_NUMBER_H
#define WHET_AUTOTUNE_MEASURE_NUMBER_H

#include "ast/arena.h"
#include "ast/type.h"

/* `bytes` need not be aligned. */
long double number_load(Scalar scalar, const void *bytes);

/* Floats round. An integer type must be able to hold the value. */
void number_store(Scalar scalar, void *bytes, long double value);

/* Whether the type holds the value with nothing lost. */
bool number_fits(Scalar scalar, long double value);

/* Reads "1e6", "1_000_000", "0x400", "-0.5f" or "inf" as a value of the type. Returns NULL, or else what is wrong,
 * worded to follow the text: "is not a number". */
const char *number_parse(Arena *arena, Scalar scalar, const char *text, long double *value);

/* The shortest text that reads back as the same value. */
const char *number_text(Arena *arena, Scalar scalar, long double value);

#endif
