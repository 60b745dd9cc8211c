/* A config in memory. It never changes once it is loaded. */
#ifndef WHET_AUTOTUNE_RUNTIME_LOADER_H
#define WHET_AUTOTUNE_RUNTIME_LOADER_H

#include "autotune/record/entry.h"

#include <stdatomic.h>

#define BUNDLED_CONFIG "config.json"

struct whet_config {
    atomic_int references;
    Arena *arena;
    const char *name;    /* for messages */
    const char *working; /* the folder that the entries' paths start from */
    const char *bundle;  /* absolute, though it need not exist; or NULL */
    EntryList entries;
    StringList functions;
};

/* The folder in which the loader looks for a config's bundle. */
const char *bundle_beside(Arena *arena, const char *config);

whet_config *config_retain(whet_config *config);

#endif
