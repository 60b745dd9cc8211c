/* config.json: the record of what tuning found. docs/config.md has the format. */
#ifndef WHET_AUTOTUNE_RECORD_CONFIG_H
#define WHET_AUTOTUNE_RECORD_CONFIG_H

#include "autotune/record/entry.h"

enum { CONFIG_FORMAT = 1 };

/* The folder that the config's paths start from. */
const char *config_folder(Arena *arena, const char *path);

/* The entries of parsed JSON, whose paths start at `folder`. Errors start with `name`. */
bool config_entries(Arena *arena, const char *name, const char *folder, const json_t *root, EntryList *entries,
                    const char **error);

/* Errors name the file and the place in it. */
bool config_load(Arena *arena, const char *path, EntryList *entries, const char **error);

/* The same, but returns the JSON, which the caller owns; or NULL. */
json_t *config_read(Arena *arena, const char *path, EntryList *entries, const char **error);

/* Whether a config has room for only one of the two: they are for the same function, device and sizes. */
bool config_same_place(Arena *arena, const Entry *a, const Entry *b);

/* Whether they were tuned for the same threads and compiler. */
bool config_same_build(const Entry *a, const Entry *b);

/* Whether config_add() would work: the file can be written, and is absent, empty or a config that whet can read. */
bool config_can_add(Arena *arena, const char *path, const char **error);

/* Lets `edit` change the config's JSON, under the lock, and replaces the file unless that fails. `present` is what the
 * root's "entries" hold. An absent or empty file is an empty config. */
typedef bool ConfigEdit(Arena *arena, json_t *root, EntryList present, void *user, const char **error);
bool config_edit(Arena *arena, const char *path, ConfigEdit *edit, void *user, const char **error);

/* Adds the entries of one run, and gives them their `sequence`. Each takes the place of the one with the same function,
 * device and sizes; everything else in the file is kept. Safe against other writers. */
bool config_add(Arena *arena, const char *path, EntryList entries, const char **error);

/* The same for a run that was cut short, which must not undo a finished one: an entry that is faster, on the same
 * terms, stays. `*outdone` counts those. */
bool config_add_unless_outdone(Arena *arena, const char *path, EntryList entries, int *outdone, const char **error);

#endif
