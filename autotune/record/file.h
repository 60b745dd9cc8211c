/* Reading whole files, and replacing them so that a crash or a full disk leaves the old contents or the new. */
#ifndef WHET_AUTOTUNE_RECORD_FILE_H
#define WHET_AUTOTUNE_RECORD_FILE_H

#include "ast/text.h"

#include <stdbool.h>
#include <sys/types.h>

/* Appends the file's bytes. Returns false with errno set. */
bool file_read(const char *path, Text *contents);

/* Returns false with errno set. */
bool write_fully(int descriptor, const char *bytes, size_t length);

/* Whether both exist and are one file, under whatever names. */
bool file_same(const char *a, const char *b);

/* The absolute path that writing to `path` would change, even through a link to a file that is yet to be made. */
const char *file_target(Arena *arena, const char *path);

/* Makes the folder and those above it that are missing. A failure shows when it is used. */
void file_make_folders(Arena *arena, const char *folder, mode_t mode);

/* Whether a replacement could be written, tried without changing the file. */
bool file_can_replace(Arena *arena, const char *path, const char **error);

/* The exclusive right to replace one file. */
typedef struct {
    Arena *arena;
    const char *name;   /* as the caller gave it, for messages */
    const char *target; /* with symbolic links followed, so that they survive */
    const char *draft;
    int descriptor;
} Replacement;

/* Waits for other writers. After it succeeds, call one of the next two. */
bool replacement_begin(Arena *arena, const char *path, Replacement *replacement, const char **error);
bool replacement_commit(Replacement *replacement, const char *bytes, size_t length, const char **error);
void replacement_abandon(Replacement *replacement);

/* Begins and commits. */
bool file_replace(Arena *arena, const char *path, const char *bytes, size_t length, const char **error);

#endif
