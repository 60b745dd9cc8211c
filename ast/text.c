#include "ast/text.h"

#include <stdbool.h>
#include <string.h>

void text_add_raw(Text *text, const char *bytes, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 64;
        char *data = arena_allocate(text->arena, text->capacity);
        text->data = text->data ? memcpy(data, text->data, text->length) : data;
    }
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *rest = arena_vformat(text->arena, format, arguments);
    va_end(arguments);

    while (*rest) {
        bool starts_line = text->length == 0 || text->data[text->length - 1] == '\n';
        if (starts_line && *rest != '\n' && *rest != '#')
            for (int level = 0; level < text->depth; level++)
                text_add_raw(text, "    ", 4);
        size_t length = strcspn(rest, "\n");
        length += rest[length] == '\n';
        text_add_raw(text, rest, length);
        rest += length;
    }
}

void text_add_literal(Text *text, const char *string)
{
    text_add(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        bool trigraph = *c == '?' && c != (const unsigned char *)string && c[-1] == '?';
        if (*c == '\n')
            text_add_raw(text, "\\n", 2);
        else if (*c == '"' || *c == '\\' || trigraph)
            text_add(text, "\\%c", *c);
        else if (*c < ' ' || *c > '~')
            text_add(text, "\\%03o", *c);
        else
            text_add_raw(text, (const char *)c, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

size_t byte_order_mark_length(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}
