/* The bytes of a file, and files that show when they are damaged. */
#ifndef WHET_AUTOTUNE_RUNTIME_IMAGE_H
#define WHET_AUTOTUNE_RUNTIME_IMAGE_H

#include "ast/arena.h"

typedef struct {
    char *bytes; /* in an arena, and followed by a zero */
    size_t length;
} Image;

/* Reads all of an open file, and closes it, also if the arena gives up. Returns false with errno set, as it does for a
 * descriptor of -1. */
bool image_read(Arena *arena, int descriptor, Image *image);

/* A seal follows the contents, where a loader of shared objects does not look. It covers `name` too, so that one file
 * cannot pass for another. */
Image image_sealed(Arena *arena, Image image, const char *name);

/* Takes the seal off. Returns false if it does not match. */
bool image_unseal(Arena *arena, Image *image, const char *name);

#endif
