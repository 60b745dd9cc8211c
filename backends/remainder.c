/* There is no tree for this text, so it is read token by token. Whatever could hide an access makes it opaque: a call,
 * one of the user's macros, a directive, a cast to a pointer. */
#include "backends/remainder.h"

#include <ctype.h>
#include <string.h>

/* A parenthesis after one of these starts no call with an effect. */
static const char *const HARMLESS[] = {"if",     "else",   "for",    "while",  "do",
                                       "switch", "return", "sizeof", "assert", NULL};
static const char *const REPEATING[] = {"for", "while", "goto", NULL};
static const char *const NUMBERS[] = {"char", "short", "int", "long", "unsigned", "float", "double", "size_t", NULL};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return true;
    return false;
}

static const char *after_blanks(const char *at)
{
    for (;;) {
        const char *close = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n");
        else if (isspace((unsigned char)*at))
            at++;
        else
            return at;
    }
}

/* Of a word, a literal, or else one character. */
static size_t token_length(const char *at)
{
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at)
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        return length + (at[length] != 0);
    }
    while (is_in_word(*at) && is_in_word(at[length]))
        length++;
    return length;
}

static bool is_math(Arena *arena, const char *word)
{
    Operator op;
    size_t last = strlen(word) - 1;
    return operator_find_math(word, &op) ||
           (word[last] == 'f' && operator_find_math(arena_string(arena, word, last), &op));
}

/* Whether a parenthesis after these two tokens may start a call with an effect. */
static bool may_call(Arena *arena, const char *earlier, const char *previous)
{
    if (is_in_word(*previous))
        return !is_among(previous, HARMLESS) && !is_math(arena, previous);
    return *previous == ']' || (*previous == ')' && !is_among(earlier, NUMBERS));
}

static void read_word(Remainder *remainder, const Program *program, const char *word)
{
    remainder->may_repeat |= is_among(word, REPEATING);
    FOR_EACH (macro, program->macros)
        remainder->is_opaque |= strcmp(*macro, word) == 0;
    for (int k = 0; k < program->declared_count; k++)
        remainder->names[k] |= strcmp(program->parameters.items[k].name, word) == 0;
}

static void read_text(Arena *arena, Remainder *remainder, const Program *program, const char *text)
{
    const char *earlier = ";", *previous = ";";
    remainder->is_opaque |= strstr(text, "\\\n") || strstr(text, "\\\r") || strstr(text, "%:") || strstr(text, "??");
    for (const char *at = after_blanks(text); *at && !remainder->is_opaque;) {
        const char *token = arena_string(arena, at, token_length(at));
        if (is_in_word(*token))
            read_word(remainder, program, token);
        else
            remainder->is_opaque = *token == '#' || *token == '\\' || (*token == ')' && *previous == '*') ||
                                   (*token == '(' && may_call(arena, earlier, previous));
        at = after_blanks(at + strlen(token));
        earlier = previous;
        previous = token;
    }
}

Remainder read_remainder(Arena *arena, const Program *program, OutlineList outlines)
{
    Remainder remainder = {.names = NEW_ARRAY(arena, bool, program->declared_count + 1)};
    for (int k = 0; k < program->declared_count; k++) {
        const char *sizes = strchr(program->parameters.items[k].type, '[');
        read_text(arena, &remainder, program, sizes ? sizes : "");
    }
    size_t done = program->body.begin;
    for (int k = 0; k <= outlines.count; k++) {
        Span next = k < outlines.count ? outlines.items[k]->region->span : (Span){program->body.end, program->body.end};
        read_text(arena, &remainder, program, arena_string(arena, program->serial + done, next.begin - done));
        done = next.end;
    }
    FOR_EACH (outline, outlines)
        FOR_EACH (result, (*outline)->results)
            read_text(arena, &remainder, program, (*result)->repeats ? (*result)->repeats : "");
    return remainder;
}
