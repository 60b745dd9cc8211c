/* A temporary folder that goes when this process does, even after kill -9. */
#ifndef WHET_AUTOTUNE_MEASURE_FOLDER_H
#define WHET_AUTOTUNE_MEASURE_FOLDER_H

#include "ast/arena.h"

#include <sys/types.h>

typedef struct {
    const char *path;
    pid_t janitor; /* the process that waits to remove it, if one could be started */
    int lifeline;  /* it does so when this is closed */
} Folder;

/* Makes one in $TMPDIR or /tmp. Returns NULL, or why it could not. */
const char *folder_make(Arena *arena, Folder *folder);

/* Removes it with its files. One that was never made is allowed, if it is all zeros. */
void folder_remove(Folder *folder);

#endif
