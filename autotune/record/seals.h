/* Digests of the members of an entry that hold code. They show an edit or a bad merge before that code runs. */
#ifndef WHET_AUTOTUNE_RECORD_SEALS_H
#define WHET_AUTOTUNE_RECORD_SEALS_H

#include "autotune/record/members.h"

/* Sets the entry's `seals` from its members as they are now. */
void seal_entry(Arena *arena, json_t *entry);

/* An entry without seals passes. */
void check_seals(Cursor entry);

#endif
