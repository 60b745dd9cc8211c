/* A doubt counts against copying: all that is lost then is the choice among entries. */
#include "autotune/record/repetition.h"

#include "ast/import/source.h"
#include "autotune/record/dialect.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t\r\n"

static Source scan_span(Arena *arena, const Program *program, Span span)
{
    return source_scan(arena, arena_string(arena, program->source + span.begin, span.end - span.begin));
}

bool has_whole_conditionals(Arena *arena, const Program *program, Span span)
{
    Source source = scan_span(arena, program, span);
    int depth = 0;
    FOR_EACH (directive, source.directives) {
        if (!depth && (directive->kind == DIRECTIVE_ELSE || directive->kind == DIRECTIVE_ENDIF))
            return false;
        depth += (directive->kind == DIRECTIVE_IF) - (directive->kind == DIRECTIVE_ENDIF);
    }
    return !depth;
}

/* Steps over the subscripts at `*at`, and counts them. */
static int skip_subscripts(const char *code, size_t *at)
{
    int count = 0;
    for (*at = skip_blanks(code, *at); code[*at] == '['; *at = skip_blanks(code, *at), count++) {
        int depth = 0;
        do
            depth += (code[*at] == '[') - (code[*at] == ']');
        while (code[++*at] && depth);
    }
    return count;
}

/* The last character before `at` that is not among `passed`. The body's brace ends the search. */
static const char *before(const char *at, const char *passed)
{
    while (strchr(passed, at[-1]))
        at--;
    return at - 1;
}

static bool ends_word(const char *code, const char *last, const char *word)
{
    size_t length = (size_t)(last - code) + 1;
    return length >= strlen(word) && word_is_at(code, length - strlen(word), word);
}

static bool may_take_address(const char *code, const char *sign)
{
    if (*sign != '&' || sign[-1] == '&')
        return false;
    const char *last = before(sign, BLANKS);
    return !(isalnum((unsigned char)*last) || *last == ']') || ends_word(code, last, "return");
}

/* Whether each use of the name, from `start` on, goes down all its `rank` dimensions and takes no address. */
static bool gives_only_values(const char *code, size_t start, const char *name, int rank)
{
    for (const char *use = code + start; (use = find_word(use, name)); use++) {
        size_t end = (size_t)(use - code) + strlen(name);
        int steps = skip_subscripts(code, &end) + (*before(use, BLANKS) == '*');
        const char *sign = before(use, BLANKS "(*");
        if (!ends_word(code, sign, "sizeof") && (steps < rank || may_take_address(code, sign)))
            return false;
    }
    return true;
}

/* Whether the declaration at `at` is of numbers, or tables of them, whose addresses never show. */
static bool is_plain_constant(Arena *arena, const char *code, size_t at)
{
    if (!word_is_at(code, at, "const"))
        return false;
    while (code[at] && code[at] != ';') {
        size_t name = at = skip_blanks(code, at), end = at;
        for (; skip_word(code, at) > at; at = skip_blanks(code, end)) {
            name = at;
            end = skip_word(code, at);
        }
        int rank = skip_subscripts(code, &at), depth = 0, braces = 0;
        if (code[at] != '=')
            return false;
        for (; code[at] && code[at] != ';' && (depth || code[at] != ','); at++) {
            depth += !!strchr("([{", code[at]) - !!strchr(")]}", code[at]);
            braces += (code[at] == '{') - (code[at] == '}');
            if (braces + (code[at] == '"') > rank) /* a struct, or an array behind a typedef */
                return false;
        }
        if (!gives_only_values(code, end, arena_string(arena, code + name, end - name), rank))
            return false;
        at += code[at] == ',';
    }
    return true;
}

static bool has_static_variable(Arena *arena, const Program *program, const char *code)
{
    for (const char *at = code; (at = find_word(at, "static")); at++)
        if (!is_plain_constant(arena, code, skip_blanks(code, (size_t)(at - code) + strlen("static"))))
            return true;
    FOR_EACH (variable, program->unchecked)
        if (strstr(*variable, "`static`")) /* as from a macro */
            return true;
    return false;
}

/* It mostly hides in a macro, so the function is read again with another value for it. */
static bool uses_counter(Arena *arena, const Program *program, StringList flags)
{
    const Program *other = read_again(arena, program, flags, "-D__COUNTER__=1000000");
    return other && strcmp(other->hash, program->hash) != 0;
}

const char *why_not_copied(Arena *arena, const Program *program, StringList flags)
{
    Source source = scan_span(arena, program, program->definition);
    const char *body = source.code + (program->body.begin - program->definition.begin);
    if (has_static_variable(arena, program, body))
        return "has a `static` variable, of which each variant would have its own; move it to file scope";
    FOR_EACH (directive, source.directives)
        if (directive_is(&source, directive, "include") || find_word(directive->text, "pop_macro"))
            return "has an #include or a pop_macro inside it, which may not mean the same twice";
    if (!has_whole_conditionals(arena, program, program->body))
        return "has a brace of its own under an #if; move both outside it";
    if (find_word(body, "asm") || find_word(body, "__asm") || find_word(body, "__asm__"))
        return "has an `asm` statement, which may define a label; move it to a function of its own";
    return uses_counter(arena, program, flags) ? "uses __COUNTER__, which would count each variant" : NULL;
}
