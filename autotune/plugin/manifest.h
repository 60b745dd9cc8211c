/* What a plugin's file says that it holds. Nothing in it is run, so one for another ABI can do no harm. */
#ifndef WHET_AUTOTUNE_PLUGIN_MANIFEST_H
#define WHET_AUTOTUNE_PLUGIN_MANIFEST_H

#include "ast/arena.h"

/* What the macros of whet/specializer.h put before a name. */
#define SPECIALIZER_PREFIX "whet_specializer_"
#define EXAMPLE_PREFIX "whet_example_"

typedef struct {
    const char *digest;
    StringList specializers; /* in the order of their lines; at least one */
    StringList examples;     /* in the order of their names */
} Manifest;

/* Returns what is wrong with the file, without its name; or NULL. */
const char *manifest_read(Arena *arena, const char *path, Manifest *manifest);

#endif
