/* Paths as a config keeps them: relative to its own folder, so that a project can move. */
#ifndef WHET_AUTOTUNE_RECORD_PATH_H
#define WHET_AUTOTUNE_RECORD_PATH_H

#include "ast/arena.h"

/* What comes before and after the last slash. The folder of a bare name is ".". */
const char *path_folder(Arena *arena, const char *path);
const char *path_name(const char *path);

/* `path`, if it is absolute; or else the same from `folder`. */
const char *path_joined(Arena *arena, const char *folder, const char *path);

/* Absolute, with symbolic links followed as far as the path exists. */
const char *path_resolved(Arena *arena, const char *path);

/* The way to `path` from the folder `to`. A relative `path` starts at the folder `from`. */
const char *path_rebased(Arena *arena, const char *path, const char *from, const char *to);

/* The same for the paths in compiler flags, such as -I's. */
StringList flags_rebased(Arena *arena, StringList flags, const char *from, const char *to);

#endif
