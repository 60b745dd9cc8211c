/* The program that hands the text over may have set any locale, so characters are classed by lists. */
#include "autotune/expression/tokens.h"

#include "ast/text.h"

#include <string.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

enum { LONGEST_TEXT = 1 << 16, DEEPEST = 100, QUOTED_EITHER_SIDE = 60 };

const char *error_at(Arena *arena, const char *text, int offset, const char *format, ...)
{
    int line = 1, start = 0;
    for (int at = 0; at < offset; at++)
        if (text[at] == '\n')
            line++, start = at + 1;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);

    int before = offset - start < QUOTED_EITHER_SIDE ? offset - start : QUOTED_EITHER_SIDE;
    size_t after = strcspn(text + offset, "\r\n");
    char *quoted = arena_string(arena, text + offset - before,
                                (size_t)before + (after < QUOTED_EITHER_SIDE ? after : QUOTED_EITHER_SIDE));
    for (char *tab = quoted; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return arena_format(arena, "expression:%d:%d: %s\n    %s\n    %*s^", line, offset - start + 1, message, quoted,
                        before, "");
}

static bool is_one_of(char character, const char *characters)
{
    return character && strchr(characters, character);
}

/* A comment that never ends is left where it is. */
static const char *past_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        const char *end = !strncmp(at, "/*", 2) ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (!strncmp(at, "//", 2))
            at += strcspn(at, "\n");
        else
            return at;
    }
}

static size_t number_length(const char *at)
{
    size_t length = 1;
    while (is_one_of(at[length], WORD_CHARACTERS ".") ||
           (is_one_of(at[length], "+-") && is_one_of(at[length - 1], "eEpP")))
        length++;
    return length;
}

/* 0 if it does not end on its line. */
static size_t character_length(const char *at)
{
    size_t length = 1;
    while (at[length] && !is_one_of(at[length], "'\r\n"))
        length += at[length] == '\\' && is_one_of(at[length + 1], "'\\") ? 2 : 1;
    return at[length] == '\'' ? length + 1 : 0;
}

static size_t operator_length(const char *at, TokenKind *kind)
{
    if (is_one_of(at[0], "=!<>") && at[1] == '=')
        return 2;
    size_t length = *at == '=' ? 0 : is_one_of(*at, "<>") && at[1] == *at ? 2 : 1;
    if (at[length] == '=' && is_one_of(*at, "=+-*/%&|^<>")) {
        *kind = TOKEN_ASSIGNMENT;
        return length + 1;
    }
    *kind = *at == '('   ? TOKEN_OPEN
            : *at == ')' ? TOKEN_CLOSE
            : *at == ',' ? TOKEN_COMMA
            : *at == ';' ? TOKEN_END
                         : TOKEN_OTHER;
    return length;
}

/* Why no token may start here; or NULL. `<:`, `<%` and `%:` are other spellings of `[`, `{` and `#`. */
static const char *refusal(const char *at)
{
    if (*at == '[' || !strncmp(at, "<:", 2))
        return "operands are whole vectors, and take no subscripts";
    if (!strncmp(at, "++", 2) || !strncmp(at, "--", 2))
        return "an expression may change nothing; assign the value in a statement of its own";
    if (!strncmp(at, "/*", 2))
        return "this comment has no end";
    if (*at == '\'')
        return character_length(at) ? NULL : "this character has no closing quote";
    bool is_known = is_one_of(*at, WORD_CHARACTERS "+-*/%&|^~!<>=?:(),;.");
    return is_known && strncmp(at, "<%", 2) != 0 && strncmp(at, "%:", 2) != 0 ? NULL
                                                                              : "this has no meaning in an expression";
}

static Token token_at(Arena *arena, const char *text, const char *at)
{
    Token token = {TOKEN_OTHER, .offset = (int)(at - text)};
    size_t length = 0;
    if (!*at) {
        token.kind = TOKEN_END;
    } else if (is_one_of(at[*at == '.'], DIGITS)) {
        length = number_length(at);
    } else if (is_one_of(*at, WORD_CHARACTERS)) {
        token.kind = TOKEN_WORD;
        length = strspn(at, WORD_CHARACTERS);
    } else {
        length = *at == '\'' ? character_length(at) : operator_length(at, &token.kind);
    }
    token.spelling = arena_string(arena, at, length);
    return token;
}

const char *tokens_read(Arena *arena, const char *text, TokenList *tokens)
{
    if (strlen(text) > LONGEST_TEXT)
        return arena_format(arena, "the expressions are longer than %d characters", LONGEST_TEXT);
    int opened[DEEPEST], depth = 0;
    for (const char *end = text;;) {
        const char *at = past_space(end), *problem = *at ? refusal(at) : NULL;
        if (problem)
            return error_at(arena, text, (int)(at - text), "%s", problem);
        Token token = token_at(arena, text, at);
        token.spaced = at != end;
        if (token.kind == TOKEN_END && depth)
            return error_at(arena, text, opened[depth - 1], "this bracket is never closed");
        if (token.kind == TOKEN_CLOSE && !depth--)
            return error_at(arena, text, token.offset, "this bracket closes none");
        if (token.kind == TOKEN_OPEN && depth == DEEPEST)
            return error_at(arena, text, token.offset, "brackets are nested more than %d deep", DEEPEST);
        if (token.kind == TOKEN_OPEN)
            opened[depth++] = token.offset;
        PUSH(arena, *tokens, token);
        if (!*at)
            return NULL;
        end = at + strlen(token.spelling);
    }
}
