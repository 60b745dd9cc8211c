/* --set n=1000,100000,1e7: several sizes in one run. */
#ifndef WHET_AUTOTUNE_CLI_SIZE_LISTS_H
#define WHET_AUTOTUNE_CLI_SIZE_LISTS_H

#include "autotune/measure/arguments.h"

typedef LIST(StringList) SetsList;

/* Gives the words of --set once for each place in their lists, with single values; so at least once. Returns what is
 * wrong, or NULL. */
const char *split_size_lists(Arena *arena, StringList sets, SetsList *split);

/* Returns what is wrong if the two would have the same entry in a config, or else NULL. */
const char *compare_sizes(Arena *arena, const Arguments *a, const Arguments *b);

#endif
