/* One function that picks among several entries at each call. docs/variants.md has the rules. */
#ifndef WHET_AUTOTUNE_RECORD_DISPATCH_H
#define WHET_AUTOTUNE_RECORD_DISPATCH_H

#include "ast/text.h"
#include "autotune/record/lineup.h"

/* Whether the entries run different code. */
bool needs_dispatch(const Lineup *lineup);

/* Why they cannot stand side by side, as words that follow the function's name; or NULL. `flags` are those
 * that the program was read with. */
const char *why_no_dispatch(Arena *arena, const Program *program, StringList flags, const Lineup *lineup);

/* The C that takes the place of the function's definition. */
const char *dispatch_text(Arena *arena, const Program *program, const Lineup *lineup);

/* Adds the function as it is written, with the statements of `opening` first. It is held to an entry's terms: no
 * contraction if they are exact, and no threads if they are deterministic. */
void add_original(Text *text, const Program *program, const Entry *terms, const char *opening);

#endif
