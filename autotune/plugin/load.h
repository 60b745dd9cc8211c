/* Loads the shared objects of --specializer. They stay loaded until whet ends. */
#ifndef WHET_AUTOTUNE_PLUGIN_LOAD_H
#define WHET_AUTOTUNE_PLUGIN_LOAD_H

#include "autotune/record/origins.h"
#include "autotune/specialize/generate.h"

/* From WHET_EXAMPLE. */
typedef struct {
    const char *name, *options, *source;
} Example;

typedef LIST(Example) ExampleList;

typedef struct {
    SpecializerList specializers;
    PluginOriginList origins; /* one for each of them */
    StringList paths;         /* likewise, as they were given */
    ExampleList examples;
} Plugins;

/* Returns what is wrong, or NULL. A file that is given twice counts once. */
const char *plugins_load(Arena *arena, StringList paths, Plugins *plugins);

#endif
