/* A growing string that indents its lines. */
#ifndef WHET_AST_TEXT_H
#define WHET_AST_TEXT_H

#include "ast/arena.h"

/* Start one as `Text text = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
    int depth; /* levels of four spaces that text_add puts before each new line */
} Text;

/* Appends, indenting each line that starts here unless it is empty or a preprocessor directive. */
void text_add(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends the bytes untouched. */
void text_add_raw(Text *text, const char *bytes, size_t length);

/* Appends `string` as a C string literal, quotes included. */
void text_add_literal(Text *text, const char *string);

/* The text so far; never NULL, and valid until the next append. */
const char *text_string(const Text *text);

size_t byte_order_mark_length(const char *text); /* 0 if it does not start with one */

#endif
