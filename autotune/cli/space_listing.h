/* What `whet space` prints. */
#ifndef WHET_AUTOTUNE_CLI_SPACE_LISTING_H
#define WHET_AUTOTUNE_CLI_SPACE_LISTING_H

#include "autotune/tune/exploration.h"

typedef LIST(Exploration) ExplorationList;

/* Of them all: the combinations that give a variant, as a whole number; and whether that is exact. */
double space_size(ExplorationList explorations);
bool space_is_exact(ExplorationList explorations);

/* An integer, unless it is too large to be exact. */
json_t *count_to_json(double count);

const char *space_text(Arena *arena, const char *function, ExplorationList explorations);
const char *space_json(Arena *arena, const char *function, ExplorationList explorations);

#endif
