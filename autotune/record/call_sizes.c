/* A dispatcher must be right for every argument that the function is right for, and a function that returns early may
 * be given a pointer to nothing. So it follows a pointer only if the function does so before it can decide anything. */
#include "autotune/record/call_sizes.h"

#include "ast/import/source.h"

#include <ctype.h>
#include <string.h>

static bool names_macro(const Program *program, const char *code)
{
    FOR_EACH (macro, program->macros)
        if (find_word(code, *macro))
            return true;
    return false;
}

/* Whether what follows this start of a body is sure to be evaluated: it holds only simple statements, and then perhaps
 * the start of a condition. */
static bool leads_straight_on(Arena *arena, const Program *program, const char *code)
{
    static const char *const DETOURS[] = {"return", "goto", "sizeof", "_Alignof", "__alignof__", "__alignof"};
    for (int index = 0; index < COUNT_OF(DETOURS); index++)
        if (find_word(code, DETOURS[index]))
            return false;
    if (strpbrk(code, "){}?&|") || names_macro(program, code))
        return false;
    const char *open = strchr(code, '(');
    if (!open)
        return true;
    const char *before = arena_string(arena, code, (size_t)(open - code));
    bool is_condition = find_word(before, "for") || find_word(before, "if") || find_word(before, "while");
    return is_condition && !strchr(open + 1, '(') && strchr(open, ';') == strrchr(open, ';');
}

static bool is_followed_at_once(Arena *arena, const Program *program, const Source *body, const char *pointer)
{
    const char *use = find_word(body->code, pointer);
    if (!use || strncmp(use + skip_blanks(use, strlen(pointer)), "->", 2) != 0)
        return false;
    size_t offset = (size_t)(use - body->code), before = offset;
    while (before && strchr(" \t\r\n", body->code[before - 1]))
        before--;
    bool is_field =
        before && (body->code[before - 1] == '.' || (before > 1 && !strncmp(body->code + before - 2, "->", 2)));
    return !is_field && !(body->directives.count && body->directives.items[0].span.begin < offset) &&
           leads_straight_on(arena, program, arena_string(arena, body->code, offset));
}

/* Whether the name first stands where no declaration or member could have it, as in `i < rows * n`. */
static bool is_first_used_as_value(const char *code, const char *name)
{
    const char *use = find_word(code, name), *at = use;
    bool is_adjacent = true;
    for (; at && at > code && (strchr(" \t\r\n*_", at[-1]) || isalnum((unsigned char)at[-1])); at--)
        is_adjacent &= isspace((unsigned char)at[-1]) != 0;
    if (!use || at == code || (at > code + 1 && !strncmp(at - 2, "->", 2)))
        return false;
    return strchr("=<>[+-/%", at[-1]) || (at[-1] == '(' && is_adjacent);
}

/* A global may be hidden by a parameter, or be declared only later. */
static bool is_in_scope(const Program *program, const Source *body, const Parameter *variable)
{
    if (variable->origin != ORIGIN_GLOBAL)
        return variable->origin == ORIGIN_DECLARED;
    if (strcmp(variable->name, variable->access) != 0)
        return false;
    Location place = variable->location;
    if (place.file && !strcmp(place.file, program->path) && place.line < program->location.line)
        return true;
    return is_first_used_as_value(body->code, variable->name) && !find_word(body->code, "extern");
}

bool is_readable_on_entry(Arena *arena, const Program *program, const char *size)
{
    const Parameter *found = NULL;
    FOR_EACH (parameter, program->parameters)
        if (!strcmp(parameter->name, size))
            found = parameter;
    if (!found || found->kind != PARAMETER_SCALAR || found->many || find_word(found->type, "volatile") ||
        names_macro(program, size))
        return false;

    Span span = program->body;
    Source body = source_scan(arena, arena_string(arena, program->serial + span.begin + 1, span.end - span.begin - 1));
    if (found->origin != ORIGIN_MEMBER)
        return is_in_scope(program, &body, found);
    const Parameter *holder = &program->parameters.items[found->holder];
    const char *start = arena_format(arena, holder->own_elements ? "%s." : "%s->", holder->name);
    return !strncmp(size, start, strlen(start)) && is_in_scope(program, &body, holder) &&
           !find_word(holder->type, "volatile") &&
           (holder->own_elements || is_followed_at_once(arena, program, &body, holder->name));
}
