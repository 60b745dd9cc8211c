/* Whether a function's text means the same when it stands in a file several times. */
#ifndef WHET_AUTOTUNE_RECORD_REPETITION_H
#define WHET_AUTOTUNE_RECORD_REPETITION_H

#include "ast/program.h"

/* Whether each #if that the span opens, continues or closes lies within it whole. */
bool has_whole_conditionals(Arena *arena, const Program *program, Span span);

/* Why the function's body must stand only once, as words that follow its name; or NULL. `flags` are those that it was
 * read with. */
const char *why_not_copied(Arena *arena, const Program *program, StringList flags);

#endif
