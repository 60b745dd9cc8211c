/* Loads a shared object that a recipe gave, with its imports at the program's addresses. */
#ifndef WHET_AUTOTUNE_RUNTIME_OBJECT_H
#define WHET_AUTOTUNE_RUNTIME_OBJECT_H

#include "autotune/runtime/image.h"
#include "autotune/runtime/recipe.h"

typedef struct {
    void *handle;
    const Exports *exports;
} LoadedObject;

/* The instructions that it needs, found without running any of it; NULL if it is not such an object. */
const char *object_needs(Image image);

/* `addresses` has one for each import. `path` names a file with the same bytes that may be loaded where it lies, or is
 * NULL. Returns NULL, or what went wrong. */
const char *object_load(Arena *arena, Image image, const char *path, const Loading *loading, void *const *addresses,
                        LoadedObject *object);

void object_unload(LoadedObject *object);

#endif
