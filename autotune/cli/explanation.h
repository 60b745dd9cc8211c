/* An entry's loops in words, laid out as a compiler's messages are, so that editors can jump to them. */
#ifndef WHET_AUTOTUNE_CLI_EXPLANATION_H
#define WHET_AUTOTUNE_CLI_EXPLANATION_H

#include "autotune/record/standing.h"
#include "autotune/specialize/account.h"

/* As a config has it. */
const char *fate_name(Fate fate);

const char *explanation_text(Arena *arena, const Entry *entry, Standing standing);

#endif
