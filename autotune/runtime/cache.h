/* A user's own folder of compiled code. Whoever can write there can run code as that user, so nobody else may. */
#ifndef WHET_AUTOTUNE_RUNTIME_CACHE_H
#define WHET_AUTOTUNE_RUNTIME_CACHE_H

#include "autotune/runtime/image.h"

/* `given`, or else the usual folder, made absolute; NULL if the environment names none. It need not exist. */
const char *cache_folder(Arena *arena, const char *given);

/* Why the folder must not be used; or NULL. */
const char *cache_refusal(Arena *arena, const char *folder);

/* Returns false if the file is missing or damaged, or the folder is NULL or refused. */
bool cache_fetch(Arena *arena, const char *folder, const char *name, Image *image);

/* Safe against other writers, and against a crash. A failure only costs time, so none is reported. */
void cache_store(Arena *arena, const char *folder, const char *name, Image image);

#endif
