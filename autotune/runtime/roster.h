/* Which of a config's entries count for one function: those on the same terms as its latest. */
#ifndef WHET_AUTOTUNE_RUNTIME_ROSTER_H
#define WHET_AUTOTUNE_RUNTIME_ROSTER_H

#include "autotune/runtime/signature.h"

typedef struct {
    EntryPointers entries;  /* latest first */
    StringList passed_over; /* a line for each other one */
    Signature signature;
} Roster;

/* Each is "f" or, where two files have an f, "a.c:f". */
StringList function_names(Arena *arena, EntryList entries);

/* `name` may be NULL if there is only one function. Returns NULL, or why it cannot be loaded. */
const char *roster_find(Arena *arena, EntryList entries, const char *name, Roster *roster);

#endif
