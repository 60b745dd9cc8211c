/* Values for the scalars that the user has not set, so that a specializer can be checked without a word about sizes. */
#ifndef WHET_AUTOTUNE_VERIFY_SCALE_H
#define WHET_AUTOTUNE_VERIFY_SCALE_H

#include "ast/program.h"

/* `sets`, and then a NAME=VALUE for each number that needs a value and has none among them. */
StringList sets_completed(Arena *arena, const Program *program, StringList sets);

#endif
