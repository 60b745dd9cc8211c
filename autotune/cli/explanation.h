/* A review in brief. Its loops are laid out as a compiler's messages are, so that editors can jump to them. */
#ifndef WHET_AUTOTUNE_CLI_EXPLANATION_H
#define WHET_AUTOTUNE_CLI_EXPLANATION_H

#include "autotune/report/review.h"
#include "autotune/specialize/account.h"

/* sentences.c: as a config has it. */
const char *fate_name(Fate fate);

const char *explanation_text(Arena *arena, const Review *review);

#endif
