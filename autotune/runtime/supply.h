/* Gets the machine code of a recipe: from the bundle, or else from the cache, or else from the compiler. */
#ifndef WHET_AUTOTUNE_RUNTIME_SUPPLY_H
#define WHET_AUTOTUNE_RUNTIME_SUPPLY_H

#include "autotune/runtime/object.h"

typedef struct {
    const char *bundle, *cache, *compiler; /* each may be NULL */
    bool never_compile;
    Processor processor;
    void *const *addresses; /* of the imports */
} Suppliers;

typedef struct {
    LoadedObject object;
    const char *origin; /* "bundle", "cache" or "compiler" */
    Target target;
} Code;

/* Returns NULL, or why there is no code that this processor can run. */
const char *supply_code(Arena *arena, const Suppliers *suppliers, Recipe recipe, Code *code);

#endif
