/* One function that picks among several entries at each call. docs/variants.md has the rules. */
#ifndef WHET_AUTOTUNE_RECORD_DISPATCH_H
#define WHET_AUTOTUNE_RECORD_DISPATCH_H

#include "autotune/record/lineup.h"

/* Whether the entries run different code. */
bool needs_dispatch(const Lineup *lineup);

/* Why they cannot stand side by side, as words that follow the function's name; or NULL. */
const char *why_no_dispatch(Arena *arena, const Program *program, const Lineup *lineup);

/* The C that takes the place of the function's definition. */
const char *dispatch_text(Arena *arena, const Program *program, const Lineup *lineup);

#endif
