/* The compiler flags that change what C means while its text, and so a function's hash, stays the same. */
#ifndef WHET_AUTOTUNE_RECORD_DIALECT_H
#define WHET_AUTOTUNE_RECORD_DIALECT_H

#include "ast/arena.h"

/* One such flag that is in force under one list and not under the other, or NULL. */
const char *dialect_difference(StringList first, StringList second);

#endif
