/* Values for the scalars that the user has not set, so that a specializer can be checked without a word about sizes. */
#ifndef WHET_AUTOTUNE_VERIFY_SCALE_H
#define WHET_AUTOTUNE_VERIFY_SCALE_H

#include "autotune/measure/arguments.h"

/* As arguments_parse(), but each number that needs a value and has none gets one. */
const Arguments *arguments_made_up(Arena *arena, const Program *program, ArgumentRequest request, const char **error);

#endif
