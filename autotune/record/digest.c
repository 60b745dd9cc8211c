#include "autotune/record/digest.h"

unsigned long hash_more(unsigned long hash, const void *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++) /* FNV-1a */
        hash = (hash ^ ((const unsigned char *)bytes)[index]) * 0x100000001b3;
    return hash;
}

const char *digest_of(Arena *arena, const void *bytes, size_t length)
{
    return arena_format(arena, "%016lx", hash_more(HASH_START, bytes, length));
}
