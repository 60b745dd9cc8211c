/* A part is written as its length, a colon, its bytes and a zero. */
#include "autotune/jit/protocol.h"

#include "ast/text.h"

#include <stdlib.h>
#include <string.h>

Image text_part(const char *text)
{
    return (Image){(char *)text, strlen(text)};
}

Image parts_joined(Arena *arena, Parts parts)
{
    Text whole = {.arena = arena};
    FOR_EACH (part, parts) {
        text_add(&whole, "%zu:", part->length);
        text_add_raw(&whole, part->bytes, part->length);
        text_add_raw(&whole, "", 1);
    }
    return (Image){whole.data, whole.length};
}

Parts parts_split(Arena *arena, Image whole)
{
    Parts parts = {0};
    for (size_t at = 0; at < whole.length;) {
        char *colon = NULL;
        size_t length = strtoul(whole.bytes + at, &colon, 10);
        at = (size_t)(colon - whole.bytes) + 1;
        if (at > whole.length || *colon != ':' || length >= whole.length - at || whole.bytes[at + length])
            return (Parts){0};
        PUSH(arena, parts, (Image){whole.bytes + at, length});
        at += length + 1;
    }
    return parts;
}
