/* Finds the recorded call to tune on. */
#ifndef WHET_AUTOTUNE_CAPTURE_FOLDER_H
#define WHET_AUTOTUNE_CAPTURE_FOLDER_H

#include "autotune/measure/arguments.h"

typedef struct {
    const char *path; /* the call's own folder */
    int calls;        /* how many there were to choose from */
    SuppliedList values;
} Capture;

/* `folder` is one call's, or else holds several, and then the one with the most data is taken. Returns NULL, or what is
 * wrong with it. */
const char *capture_load(Arena *arena, const char *folder, const Program *program, Capture *capture);

/* The function whose calls the folder holds; NULL unless there is exactly one. */
const char *capture_function(Arena *arena, const char *folder);

#endif
