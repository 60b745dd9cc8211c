/* Which of a function's entries an emitted file holds. */
#ifndef WHET_AUTOTUNE_RECORD_LINEUP_H
#define WHET_AUTOTUNE_RECORD_LINEUP_H

#include "ast/program.h"
#include "autotune/record/entry.h"

typedef struct {
    EntryList entries; /* the fastest first */
    StringList sizes;  /* those that a call can read and that tell entries apart; every entry has them */
} Lineup;

/* Whether the two were tuned under the same settings, whatever their code, flags, sizes and devices. */
bool entry_same_settings(const Entry *a, const Entry *b);

bool entry_is_for_cpu(const Entry *entry);

/* NULL if the entry has no such size. */
const Size *entry_size(const Entry *entry, const char *name);

/* `fitting` are entries that may take the function's place, under the same settings, the latest first. */
Lineup line_up(Arena *arena, const Program *program, EntryList fitting);

/* The one to take where there can be only one: the fastest at the latest sizes. */
const Entry *fastest_of_latest(EntryList fitting);

#endif
