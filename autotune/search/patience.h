/* When to give up on a space that still has untried points. */
#ifndef WHET_AUTOTUNE_SEARCH_PATIENCE_H
#define WHET_AUTOTUNE_SEARCH_PATIENCE_H

#include "autotune/search/space.h"

/* Whether so many trials have gone by without a gain that another is unlikely. That only follows for a strategy that
 * tries the likeliest gains first. */
bool has_nothing_to_gain(const Space *space);

#endif
