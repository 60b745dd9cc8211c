/* The command line that libclang parses the user's file with. */
#ifndef WHET_AST_IMPORT_FLAGS_H
#define WHET_AST_IMPORT_FLAGS_H

#include "ast/arena.h"

#include <stdbool.h>

/* A folder that is searched last and does not exist. It is for headers that gcc has and clang may lack. */
#define FALLBACK_HEADERS "/whet-fallback-headers"

/* Keeps those of the user's flags that change what the text means. Machine flags (-m...) only define macros, and can
 * be left out where clang does not know one. */
StringList parser_arguments(Arena *arena, StringList flags, bool with_machine_flags);

/* All but those that lead to the user's own headers. */
StringList without_user_headers(Arena *arena, StringList flags);

#endif
