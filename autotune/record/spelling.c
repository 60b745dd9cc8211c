/* Only comments and literals need telling apart here, so this is no full lexer. */
#include "autotune/record/spelling.h"

#include "ast/text.h"
#include "autotune/record/digest.h"

#include <ctype.h>
#include <string.h>

/* The length of a backslash that ends its line, with the line's end; or 0. */
static size_t continuation_length(const char *at)
{
    return !strncmp(at, "\\\n", 2) ? 2 : !strncmp(at, "\\\r\n", 3) ? 3 : 0;
}

static size_t comment_length(const char *at)
{
    if (!strncmp(at, "/*", 2)) {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end - at) + 2 : strlen(at);
    }
    size_t length = 0;
    while (!strncmp(at, "//", 2) && !strchr("\r\n", at[length]))
        length += continuation_length(at + length) ? continuation_length(at + length) : 1;
    return length;
}

/* A literal, or else one character. A quote that is never closed, as in prose under `#if 0`, ends with its line. */
static size_t code_length(const char *at)
{
    if (*at != '"' && *at != '\'')
        return 1;
    size_t length = 1;
    while (at[length] && at[length] != '\n' && at[length] != *at) {
        size_t continuation = continuation_length(at + length);
        length += continuation ? continuation : at[length] == '\\' && at[length + 1] ? 2 : 1;
    }
    return length + (at[length] == *at);
}

static const char *without_layout(Arena *arena, const char *text)
{
    Text kept = {.arena = arena};
    for (; *text; text++)
        if (!isspace((unsigned char)*text) && !continuation_length(text))
            text_add_raw(&kept, text, 1);
    return text_string(&kept);
}

typedef struct {
    Text code;
    StringList comments;
} Parts;

static Parts take_apart(Arena *arena, const Program *program)
{
    Span span = program->definition;
    Parts parts = {.code = {.arena = arena}};
    for (const char *at = arena_string(arena, program->source + span.begin, span.end - span.begin); *at;) {
        size_t comment = comment_length(at), length = comment ? comment : code_length(at);
        if (comment)
            PUSH(arena, parts.comments, arena_string(arena, at, length));
        else
            text_add_raw(&parts.code, at, length);
        at += length;
    }
    return parts;
}

/* The function's code with its line ends, and no other layout. */
static const char *line_layout(Arena *arena, const Program *program)
{
    Span span = program->definition;
    Text layout = {.arena = arena};
    for (const char *at = arena_string(arena, program->source + span.begin, span.end - span.begin); *at;) {
        size_t comment = comment_length(at);
        for (const char *end = at + (comment ? comment : code_length(at)); at < end; at++)
            if (*at == '\n' || !(comment || isspace((unsigned char)*at)))
                text_add_raw(&layout, at, 1);
    }
    return text_string(&layout);
}

const char *written_hash(Arena *arena, const Program *program)
{
    Parts parts = take_apart(arena, program);
    const char *code =
        program->lines.used_inside ? line_layout(arena, program) : without_layout(arena, text_string(&parts.code));
    return arena_format(arena, "%s-%s", program->hash, digest_of(arena, code, strlen(code)));
}

bool is_written_as(Arena *arena, const Program *program, const char *hash)
{
    const char *own = written_hash(arena, program);
    /* An older entry has no #line directives, so it serves only if they would all lie outside the function. */
    return !strcmp(hash, own) ||
           (program->lines.used && !program->lines.used_inside &&
            !strcmp(hash, arena_format(arena, "%s%s", program->lines.fixed_hash, strchr(own, '-'))));
}

StringList comments_missing_from(Arena *arena, const Program *program, const char *variant)
{
    StringList comments = take_apart(arena, program).comments, missing = {0};
    const char *held = without_layout(arena, variant);
    FOR_EACH (comment, comments)
        if (!strstr(held, without_layout(arena, *comment)))
            PUSH(arena, missing, *comment);
    return missing;
}
