/* How an entry stands to the source as it is today. */
#ifndef WHET_AUTOTUNE_RECORD_STANDING_H
#define WHET_AUTOTUNE_RECORD_STANDING_H

#include "autotune/record/entry.h"

typedef enum {
    STANDING_CURRENT,    /* the function is as it was tuned, and the entry's places are today's */
    STANDING_REARRANGED, /* it is as it was tuned, but its lines could not be followed */
    STANDING_CHANGED,    /* it, or something that it uses, has been edited, or no longer compiles */
    STANDING_MISSING,    /* the source cannot be read */
} Standing;

/* Where edits elsewhere have only shifted the function, this moves the entry's places along. */
Standing follow_source(Arena *arena, Entry *entry);

#endif
