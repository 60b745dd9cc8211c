/* Runs the C compiler from inside someone else's process. */
#ifndef WHET_AUTOTUNE_RUNTIME_COMPILE_H
#define WHET_AUTOTUNE_RUNTIME_COMPILE_H

#include "autotune/runtime/image.h"
#include "autotune/runtime/recipe.h"

/* `compiler` is a command, split at spaces. With NULL, it is the one that the entry was tuned with, or else cc.
 * Returns NULL, or what went wrong. */
const char *compile_recipe(Arena *arena, Recipe recipe, Target target, const char *compiler, Image *object);

#endif
