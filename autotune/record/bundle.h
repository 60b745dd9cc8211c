/* A bundle: a folder with a copy of a config, and its entries compiled. */
#ifndef WHET_AUTOTUNE_RECORD_BUNDLE_H
#define WHET_AUTOTUNE_RECORD_BUNDLE_H

#include "autotune/runtime/image.h"
#include "autotune/runtime/recipe.h"
#include "autotune/runtime/roster.h"

typedef struct {
    const char *name;
    Image object;
} BundleFile;

typedef struct {
    const char *compiler; /* or NULL, for each entry's own */
    LIST(Target) targets; /* none stands for the flags of tuning */
    LIST(BundleFile) files;
    StringList notes;
} Bundle;

/* Compiles a function's entries and its original, in memory. Returns NULL, or what went wrong. */
const char *bundle_add(Arena *arena, Bundle *bundle, const Roster *roster);

/* Why the folder must not be written as a bundle, since it holds something else; or NULL. */
const char *bundle_refusal(Arena *arena, const char *folder);

/* Whenever this stops, the folder serves the old config or the new one. */
bool bundle_write(Arena *arena, const Bundle *bundle, const char *folder, const Text *config, const char **error);

#endif
