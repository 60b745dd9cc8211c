/* Which flags of tuning an entry's code is built with. */
#ifndef WHET_AUTOTUNE_RUNTIME_KEPT_FLAGS_H
#define WHET_AUTOTUNE_RUNTIME_KEPT_FLAGS_H

#include "ast/arena.h"

/* Adds each piece of `text` between the `separators`, but for empty ones. */
void push_pieces(Arena *arena, StringList *words, const char *text, const char *separators);

/* Those that name folders are left out unless `working`, from which their paths start, is given. */
StringList kept_flags(Arena *arena, StringList given, const char *working);

/* The names that a list of kept flags defines. */
StringList macros_of_flags(Arena *arena, StringList kept);

#endif
