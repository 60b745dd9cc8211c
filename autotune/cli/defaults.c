#include "autotune/cli/defaults.h"

#include "autotune/measure/number.h"

#include <string.h>

static const char *read_value(Arena *arena, const Parameter *parameter, const char *text, const char **value)
{
    if (parameter->kind != PARAMETER_SCALAR) {
        *value = "NULL";
        return text && !strcmp(text, *value) && !parameter->own_elements
                   ? NULL
                   : "only a number can have a default, or a pointer the default NULL";
    }
    if (!text)
        return "it has no value in tuning; give one after `=`";
    long double number = 0;
    const char *problem = number_parse(arena, parameter->scalar, text, &number);
    if (!problem && parameter->boolean && number > 1)
        problem = "is neither 0 nor 1";
    *value = problem ? NULL : number_text(arena, parameter->scalar, number);
    return problem ? arena_format(arena, "%s %s", text, problem) : NULL;
}

static const char *read_default(Arena *arena, const Arguments *arguments, const char *item, const char **defaults)
{
    const Program *program = arguments->program;
    size_t length = strcspn(item, "=");
    const char *name = arena_string(arena, item, length);
    for (int index = 0; index < program->declared_count; index++) {
        const Argument *tuned = &arguments->values[index];
        if (strcmp(name, program->parameters.items[index].name) != 0)
            continue;
        const char *text = item[length] ? item + length + 1 : tuned->null ? "NULL" : tuned->text;
        return defaults[index] ? "it is given twice"
                               : read_value(arena, &program->parameters.items[index], text, &defaults[index]);
    }
    return arena_format(arena, "`%s` has no parameter `%s`", program->name, name);
}

const char *const *defaults_read(Arena *arena, const Arguments *arguments, StringList given, const char **error)
{
    const char **defaults = NEW_ARRAY(arena, const char *, arguments->program->declared_count + 1);
    FOR_EACH (item, given) {
        const char *problem = read_default(arena, arguments, *item, defaults);
        if (problem) {
            *error = arena_format(arena, "--default %s: %s", *item, problem);
            return NULL;
        }
    }
    return defaults;
}
