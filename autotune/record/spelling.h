/* A function as it is written. Its hash sees only what the compiler saw, but a variant carries the function's text: the
 * names of its macros, its pragmas, the branches of an #if that were not taken, and its comments. */
#ifndef WHET_AUTOTUNE_RECORD_SPELLING_H
#define WHET_AUTOTUNE_RECORD_SPELLING_H

#include "ast/program.h"

/* The program's hash, and then a digest of its definition's text without comments and white space. Configs keep it, so
 * it must never change. */
const char *written_hash(Arena *arena, const Program *program);

/* Whether an entry with this hash may take the function's place. */
bool is_written_as(Arena *arena, const Program *program, const char *hash);

/* The comments in the definition that `variant` does not hold, in any layout. */
StringList comments_missing_from(Arena *arena, const Program *program, const char *variant);

#endif
