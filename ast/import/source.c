/* Scans the user's file without preprocessing it. libclang shows neither pragmas nor punctuation, and both decide
 * where the text may be cut. */
#include "ast/import/source.h"

#include "ast/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

size_t skip_blanks(const char *code, size_t at)
{
    while (isspace((unsigned char)code[at]))
        at++;
    return at;
}

size_t skip_word(const char *code, size_t at)
{
    while (is_word_character(code[at]))
        at++;
    return at;
}

size_t skip_parentheses(const char *code, size_t at)
{
    size_t next = skip_blanks(code, at);
    if (code[next] != '(')
        return at;
    for (int depth = 0; code[next]; next++) {
        depth += (code[next] == '(') - (code[next] == ')');
        if (depth == 0)
            return next + 1;
    }
    return at;
}

bool word_is_at(const char *code, size_t at, const char *word)
{
    return skip_word(code, at) - at == strlen(word) && strncmp(code + at, word, strlen(word)) == 0;
}

const char *find_word(const char *code, const char *word)
{
    for (const char *found = strstr(code, word); found; found = strstr(found + 1, word))
        if ((found == code || !is_word_character(found[-1])) && word_is_at(found, 0, word))
            return found;
    return NULL;
}

/* The length of a backslash that joins two lines, with its line end; 0 if there is none here. */
static size_t splice_length(const char *text)
{
    if (*text != '\\')
        return 0;
    size_t length = 1 + strspn(text + 1, " \t\r");
    return text[length] == '\n' ? length + 1 : 0;
}

/* Where a line comment or a literal ends: at `closer`, or at the end of the line. */
static size_t find_closer(const char *text, size_t at, char closer)
{
    while (text[at] && text[at] != closer && text[at] != '\n') {
        size_t splice = splice_length(text + at);
        if (splice)
            at += splice;
        else
            at += text[at] == '\\' && text[at + 1] ? 2 : 1;
    }
    return at;
}

/* Afterwards every newline in `code` ends a logical line. */
static void blank_comments_and_literals(char *code, size_t length)
{
    size_t at = byte_order_mark_length(code);
    memset(code, ' ', at);
    while (at < length) {
        size_t begin = at, end = at + splice_length(code + at);
        bool separates_digits = code[at] == '\'' && at > 0 && isxdigit((unsigned char)code[at - 1]) &&
                                isxdigit((unsigned char)code[at + 1]) && code[at + 2] != '\'';
        if (code[at] == '/' && code[at + 1] == '*') {
            const char *close = strstr(code + at + 2, "*/");
            end = close ? (size_t)(close - code) + 2 : length;
        } else if (code[at] == '/' && code[at + 1] == '/') {
            end = find_closer(code, at, '\n');
        } else if (code[at] == '"' || (code[at] == '\'' && !separates_digits)) {
            begin = at + 1;
            end = find_closer(code, begin, code[at]);
        }
        memset(code + begin, ' ', end - begin);
        at = begin > at || end == at ? end + 1 : end;
    }
}

static void blank_keeping_lines(char *text, Span span)
{
    for (size_t at = span.begin; at < span.end; at++)
        if (text[at] != '\n' && text[at] != '\r')
            text[at] = ' ';
}

/* _Pragma("omp ..."), in code and in macros alike. One that spans lines may hold a macro's backslash, which stays. */
static void blank_pragma_operators(char *serial, const char *code)
{
    for (const char *found = find_word(code, "_Pragma"); found; found = find_word(found + 1, "_Pragma")) {
        size_t begin = (size_t)(found - code), word_end = skip_word(code, begin);
        size_t end = skip_parentheses(code, word_end);
        if (end == word_end)
            continue;
        size_t quote = skip_blanks(code, skip_blanks(code, word_end) + 1);
        if (code[quote] != '"' || !word_is_at(serial, skip_blanks(serial, quote + 1), "omp"))
            continue;
        for (size_t at = begin; at < end; at++)
            if (!splice_length(serial + at))
                blank_keeping_lines(serial, (Span){at, at + 1});
    }
}

static DirectiveKind directive_kind(const char *name)
{
    if (strncmp(name, "if", 2) == 0)
        return DIRECTIVE_IF;
    if (strncmp(name, "el", 2) == 0)
        return DIRECTIVE_ELSE;
    if (word_is_at(name, 0, "endif"))
        return DIRECTIVE_ENDIF;
    return word_is_at(name, 0, "pragma") ? DIRECTIVE_PRAGMA : DIRECTIVE_OTHER;
}

static void take_directives(Arena *arena, Source *source, char *serial, char *code)
{
    for (size_t at = skip_blanks(code, 0); at < source->length; at = skip_blanks(code, at)) {
        Span line = {at, at + strcspn(code + at, "\n")};
        at = line.end;
        if (code[line.begin] != '#')
            continue;
        size_t name = line.begin + 1 + strspn(code + line.begin + 1, " \t"), rest = skip_word(code, name);
        Directive directive = {directive_kind(code + name), line, arena_string(arena, code + rest, line.end - rest)};
        PUSH(arena, source->directives, directive);
        if (directive.kind == DIRECTIVE_PRAGMA && word_is_at(directive.text, skip_blanks(directive.text, 0), "omp"))
            blank_keeping_lines(serial, line);
        blank_keeping_lines(code, line);
    }
}

/* Compilers end a line at a carriage return too, but whet finds comments and directives, and counts lines, by \n. */
static bool has_bare_return(const char *text)
{
    for (const char *at = strchr(text, '\r'); at; at = strchr(at, '\r')) {
        at += strspn(at, " \t\r");
        if (*at && *at != '\n')
            return true;
    }
    return false;
}

static const char *read_text(Arena *arena, const char *path, Source *source)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (status.st_size > MAX_SOURCE_BYTES)
        return arena_format(arena, "it is larger than %d MB", MAX_SOURCE_BYTES >> 20);

    FILE *file = fopen(path, "rb");
    if (!file)
        return strerror(errno);
    char *text = arena_allocate(arena, (size_t)status.st_size + 1);
    source->text = text;
    source->length = fread(text, 1, (size_t)status.st_size, file);
    const char *problem = ferror(file) ? strerror(errno) : NULL;
    (void)fclose(file);
    if (!problem && strlen(text) != source->length)
        problem = "it holds a zero byte, so it is not C source";
    if (!problem && has_bare_return(text))
        problem = "a line ends in a carriage return alone; convert its line endings to LF or CRLF";
    return problem;
}

const char *source_read(Arena *arena, const char *path, Source *source)
{
    *source = (Source){.text = ""};
    const char *problem = read_text(arena, path, source);
    if (problem)
        return arena_format(arena, "cannot read %s: %s", path, problem);
    *source = source_scan(arena, source->text);
    return NULL;
}

Source source_scan(Arena *arena, const char *text)
{
    Source source = {.text = text, .length = strlen(text)};
    char *serial = arena_string(arena, text, source.length), *code = arena_string(arena, text, source.length);
    blank_comments_and_literals(code, source.length);
    blank_pragma_operators(serial, code);
    take_directives(arena, &source, serial, code);
    source.serial = serial;
    source.code = code;
    return source;
}

bool directive_is(const Source *source, const Directive *directive, const char *name)
{
    return word_is_at(source->text, skip_blanks(source->text, directive->span.begin + 1), name);
}
