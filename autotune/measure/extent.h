/* Evaluates the C integer expression of an --extent: "2*n+1", "start[n]", "n > 0 ? n : 1". */
#ifndef WHET_AUTOTUNE_MEASURE_EXTENT_H
#define WHET_AUTOTUNE_MEASURE_EXTENT_H

#include "ast/arena.h"

/* Gives the value of `name`, or of `name[*subscript]` if `subscript` is not NULL. Returns NULL, or why it has none. */
typedef const char *(*ExtentLookup)(const char *name, const long *subscript, long *value, void *data);

/* Computes in `long`. Returns NULL, or else what is wrong with the text. */
const char *extent_evaluate(Arena *arena, const char *text, ExtentLookup lookup, void *data, long *value);

/* Only reads the text. It looks up every name, and ignores the answers. */
const char *extent_check(Arena *arena, const char *text, ExtentLookup lookup, void *data);

#endif
