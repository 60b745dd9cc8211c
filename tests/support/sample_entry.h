/* An entry with every member filled in, for tests to vary. */
#ifndef WHET_TESTS_SUPPORT_SAMPLE_ENTRY_H
#define WHET_TESTS_SUPPORT_SAMPLE_ENTRY_H

#include "autotune/record/entry.h"

/* For `scale` in kernel.c, on the CPU, at this `n`. */
Entry sample_entry(Arena *arena, long n);

/* Adds one entry as a run of its own. */
void add_entry(Arena *arena, const char *config, Entry entry);

EntryList load_entries(Arena *arena, const char *config);

#endif
