/* Applies tags, through the passes that specializers call. */
#ifndef WHET_AUTOTUNE_SCHEDULE_TAGGING_H
#define WHET_AUTOTUNE_SCHEDULE_TAGGING_H

#include "autotune/schedule/rebuild.h"

/* The variant's region is the rebuilt one. A refusal sticks to the variant. */
void apply_tags(whet_variant *variant, const Rebuilt *rebuilt);

#endif
