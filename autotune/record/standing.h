/* How an entry stands to the source as it is today. */
#ifndef WHET_AUTOTUNE_RECORD_STANDING_H
#define WHET_AUTOTUNE_RECORD_STANDING_H

#include "ast/import/import.h"
#include "autotune/record/entry.h"

typedef enum {
    SOURCE_SAME,
    SOURCE_EDITED,       /* the function's own text has changed */
    SOURCE_SURROUNDINGS, /* only something that it uses has: a macro, a type or a helper */
    SOURCE_REMOVED,      /* the file no longer defines the function */
    SOURCE_BROKEN,       /* the function cannot be imported */
    SOURCE_MISSING,      /* the file cannot be read */
} SourceState;

typedef struct {
    SourceState state;
    const Program *program; /* NULL in the last three states */
    const char *message;    /* what is the matter; NULL if it is the same */
} Source;

/* Whether an import failed with `error` only because the file, which has these contents, lacks the function. */
bool function_is_gone(Arena *arena, const ImportRequest *request, const char *contents, const char *error);

/* Imports the entry's function as it is today, with the entry's flags. A problem's program is a Handwritten's. */
Source find_source(Arena *arena, const Entry *entry);

typedef enum {
    STANDING_CURRENT,    /* the function is as it was tuned, and the entry's places are today's */
    STANDING_REARRANGED, /* it is as it was tuned, but its lines could not be followed */
    STANDING_CHANGED,    /* it, or something that it uses, has been edited, or no longer compiles */
    STANDING_MISSING,    /* the source cannot be read */
} Standing;

/* Where edits elsewhere have only shifted the function, this moves the entry's places along. */
Standing follow_source(Arena *arena, Entry *entry, Source source);

#endif
