/* What a winner owes to loaded specializers, in words that a summary, a terminal and a page share. */
#ifndef WHET_AUTOTUNE_CLI_ATTRIBUTION_H
#define WHET_AUTOTUNE_CLI_ATTRIBUTION_H

#include "autotune/record/entry.h"

/* A sentence for each of those that shaped it, followed by one for each of its distinct claims. */
StringList attribution_of(Arena *arena, const Entry *entry);

#endif
