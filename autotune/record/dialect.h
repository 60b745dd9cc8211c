/* The compiler flags that change what C means while its text, and so a function's hash, stays the same. */
#ifndef WHET_AUTOTUNE_RECORD_DIALECT_H
#define WHET_AUTOTUNE_RECORD_DIALECT_H

#include "ast/program.h"

/* One such flag that is in force under one list and not under the other, or NULL. */
const char *dialect_difference(StringList first, StringList second);

/* The function as it reads with one more flag; NULL if it then cannot be read. */
const Program *read_again(Arena *arena, const Program *program, StringList flags, const char *flag);

bool char_is_unsigned(StringList flags);

/* Whether the function's variants are right only where a plain `char` has the sign that it has under these flags. */
bool depends_on_sign_of_char(Arena *arena, const Program *program, StringList flags);

#endif
