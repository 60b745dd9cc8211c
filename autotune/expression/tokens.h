/* The tokens of vector expressions, which are C's. Only what could not be in a pure expression is refused here. */
#ifndef WHET_AUTOTUNE_EXPRESSION_TOKENS_H
#define WHET_AUTOTUNE_EXPRESSION_TOKENS_H

#include "ast/arena.h"

typedef enum {
    TOKEN_WORD,
    TOKEN_ASSIGNMENT, /* `=`, `+=` and their kin */
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_COMMA,
    TOKEN_END, /* a semicolon, or the end of the text */
    TOKEN_OTHER,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *spelling;
    int offset;
    bool spaced; /* white space or a comment comes before it */
} Token;

typedef LIST(Token) TokenList;

/* The last token is a TOKEN_END, and the brackets before each such token are balanced. Returns NULL, or the error. */
const char *tokens_read(Arena *arena, const char *text, TokenList *tokens);

/* "expression:1:7: MESSAGE", and then that line of the text with a mark under the place. */
const char *error_at(Arena *arena, const char *text, int offset, const char *format, ...)
    __attribute__((format(printf, 4, 5), returns_nonnull));

#endif
