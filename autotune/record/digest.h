/* Tells texts apart, and shows damage. It is no defence against someone who means harm. */
#ifndef WHET_AUTOTUNE_RECORD_DIGEST_H
#define WHET_AUTOTUNE_RECORD_DIGEST_H

#include "ast/arena.h"

enum { DIGEST_LENGTH = 16 };

/* In hexadecimal. Configs, journals and bundles hold these, so it must never change. */
const char *digest_of(Arena *arena, const void *bytes, size_t length);

/* The number behind a digest, for bytes that come in pieces. */
#define HASH_START 0xcbf29ce484222325UL
unsigned long hash_more(unsigned long hash, const void *bytes, size_t length);

#endif
