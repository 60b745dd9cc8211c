/* The user's file as it is today, with each tuned function replaced by its best variant, or by a choice of several. */
#ifndef WHET_AUTOTUNE_RECORD_EMIT_H
#define WHET_AUTOTUNE_RECORD_EMIT_H

#include "ast/text.h"
#include "autotune/record/lineup.h"

typedef struct {
    const char *source;  /* the file that was read */
    Text text;           /* may hold any byte */
    StringList warnings; /* one for each function that has changed since it was tuned, and so stays as written */
    StringList notes;    /* on entries that fit, and are left out even so */
} Emitted;

/* The recorded file that `given` stands for: the only one, the same one, or the only one of that name. Else NULL. */
const char *pick_source(Arena *arena, EntryList entries, const char *given, const char **error);

typedef struct {
    const char *source;      /* NULL, or picks one of several recorded files, or says where the file is now */
    const StringList *flags; /* how the file is read today; NULL for those of each function's latest run */
    OpenclUse opencl;
} EmitRequest;

/* Returns false on bad input. */
bool emit_source(Arena *arena, EntryList entries, EmitRequest request, Emitted *emitted, const char **error);

#endif
