/* A rank's copies of rank 0's files. They lie in a temporary folder as the originals do in rank 0's root, so every
 * relative path and every include leads where it does there. */
#ifndef WHET_AUTOTUNE_CLUSTER_MIRROR_H
#define WHET_AUTOTUNE_CLUSTER_MIRROR_H

#include "ast/text.h"
#include "autotune/measure/folder.h"

/* {0} is an empty one. The functions that return text return what went wrong, or NULL. */
typedef struct {
    Folder folder;
    const char *root; /* absolute */
} Mirror;

/* Writes a piece of the file that is `path` to a process in `working_folder`. Nothing goes outside the mirror. */
const char *mirror_write(Arena *arena, Mirror *mirror, const char *working_folder, const char *path, long offset,
                         const Text *bytes);

/* Moves this process to the copy of that folder. */
const char *mirror_enter(Arena *arena, Mirror *mirror, const char *working_folder);

/* A word of a command line, with an absolute path in it turned to its copy, if it has one: "-I/src", "x=/x.npy". */
const char *mirror_word(Arena *arena, const Mirror *mirror, const char *word);

void mirror_remove(Mirror *mirror);

#endif
