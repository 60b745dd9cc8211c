/* FNV-1a. */
#include "ast/import/text_hash.h"

#include <stdbool.h>
#include <string.h>

/* The length of the literal that starts here, or else 1. */
static size_t piece_length(const char *text)
{
    size_t length = 1;
    if (*text != '"' && *text != '\'')
        return length;
    while (text[length] && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != 0);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    static const char failure[] = "__assert_fail(";
    bool in_message = false;
    for (int depth = 0; *text;) {
        depth += in_message ? (*text == '(') - (*text == ')') : 0;
        in_message = in_message ? *text != ')' || depth > 0 : strncmp(text, failure, strlen(failure)) == 0;
        for (const char *end = text + piece_length(text); text < end; text++)
            hash = in_message ? hash : (hash ^ (unsigned char)*text) * 0x100000001b3;
    }
    return hash;
}
