/* Lets a copy of a source, built in another folder, find the headers that the source itself would. */
#ifndef WHET_AUTOTUNE_MEASURE_INCLUDES_H
#define WHET_AUTOTUNE_MEASURE_INCLUDES_H

#include "ast/arena.h"

#include <stdbool.h>

typedef struct {
    const char *text;
    bool needs_folder; /* some include could not be given a path, so the compiler must still search the folder */
} Anchored;

/* Gives a full path to each quoted include that is in `folder`. Every line keeps its number. */
Anchored anchor_includes(Arena *arena, const char *source, const char *folder);

#endif
