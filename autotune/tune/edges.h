/* The sizes around which a variant is checked, since its tiles may end there. */
#ifndef WHET_AUTOTUNE_TUNE_EDGES_H
#define WHET_AUTOTUNE_TUNE_EDGES_H

#include "autotune/specialize/script.h"

/* For bench_verify(): the numbers of the script, which may be NULL, and then each answer. */
ValueList edges_of(Arena *arena, const Script *script, AnswerList answers);

#endif
