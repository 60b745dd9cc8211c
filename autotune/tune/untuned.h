/* A run with no search and no race: each device gets the variant of the default choices, if that passes the checks that
 * a winner must. It prints nothing, and keeps no journal. */
#ifndef WHET_AUTOTUNE_TUNE_UNTUNED_H
#define WHET_AUTOTUNE_TUNE_UNTUNED_H

#include "autotune/tune/tune.h"

/* The request's pins replace defaults. Its budget, its leads and its callbacks but `generate` are not read. A device
 * whose variant is missing or fails keeps the original, with the reason. */
TuneResult take_defaults(Arena *arena, const TuneRequest *request);

#endif
