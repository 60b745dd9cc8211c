/* A shell takes the `>` of `m->cols` for a redirection, so `m.cols` does as well. */
#include "autotune/measure/names.h"

#include <string.h>

/* The length of what leads to a field here, or 0. */
static size_t selector_length(const char *text)
{
    return *text == '.' ? 1 : strncmp(text, "->", 2) == 0 ? 2 : 0;
}

bool name_matches(const char *typed, const char *name)
{
    while (*typed && *name) {
        bool is_any = strncmp(typed, "[]", 2) == 0;
        if (is_any && *name == '[') {
            typed += 2;
            name = strchr(name, ']') + 1;
        } else if (selector_length(typed) && strncmp(name, "[]", 2) == 0) {
            name += 2;
        } else if (selector_length(typed) && selector_length(name)) {
            typed += selector_length(typed);
            name += selector_length(name);
        } else if (*typed++ != *name++) {
            return false;
        }
    }
    return !*typed && !*name;
}

int parameter_index(const Program *program, const char *name)
{
    for (int i = 0; i < program->parameters.count; i++)
        if (strcmp(program->parameters.items[i].name, name) == 0)
            return i;
    return -1;
}

int parameter_named(const Program *program, const char *typed)
{
    int index = parameter_index(program, typed);
    for (int i = 0; i < program->parameters.count && index < 0; i++)
        if (name_matches(typed, program->parameters.items[i].name))
            index = i;
    return index;
}

const char *assignment_text(Arena *arena, const char *name, const char *value)
{
    const char *quote = strpbrk(name, ">[") ? "'" : "";
    return arena_format(arena, "%s%s=%s%s", quote, name, value, quote);
}
