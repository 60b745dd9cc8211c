/* Lengths stay expressions, so that the winner can be checked at sizes that nobody typed. */
#include "autotune/measure/shape.h"

#include "ast/evaluate.h"
#include "ast/text.h"
#include "autotune/measure/extent.h"
#include "autotune/measure/number.h"

#include <limits.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    const long *integers;
    const char *problem;
} Scope;

int parameter_index(const Program *program, const char *name)
{
    for (int i = 0; i < program->parameters.count; i++)
        if (strcmp(program->parameters.items[i].name, name) == 0)
            return i;
    return -1;
}

size_t numbers_in_element(const Parameter *parameter)
{
    FOR_EACH (field, parameter->fields)
        if (field->scalar != parameter->scalar)
            return 0;
    size_t count = (size_t)parameter->fields.count;
    return count * (size_t)scalar_bytes(parameter->scalar) == parameter->element_bytes ? count : 0;
}

static const char *parameter_value(const Scope *scope, int index, const long *subscript, long *value)
{
    const Parameter *parameter = &scope->arguments->program->parameters.items[index];
    const Argument *argument = &scope->arguments->values[index];
    const char *name = parameter->name;
    if (!scalar_is_integer(parameter->scalar))
        return arena_format(scope->arena, "`%s` is not of an integer type", name);
    if (parameter->kind == PARAMETER_SCALAR) {
        *value = scope->integers[index];
        return subscript ? arena_format(scope->arena, "`%s` is not an array", name) : NULL;
    }
    if (!subscript)
        return arena_format(scope->arena, "`%s` is an array, and needs a subscript", name);
    if (!argument->contents)
        return arena_format(scope->arena, "it depends on the contents of `%s`, which needs --input %s=FILE.npy", name,
                            name);
    size_t count = argument->elements * numbers_in_element(parameter);
    if (*subscript < 0 || (size_t)*subscript >= count)
        return arena_format(scope->arena, "it depends on `%s[%ld]`, but the --input for `%s` has %zu elements", name,
                            *subscript, name, count);
    const char *at = (const char *)argument->contents + *subscript * scalar_bytes(parameter->scalar);
    long double number = number_load(parameter->scalar, at);
    *value = number > (long double)LONG_MAX ? LONG_MAX : (long)number;
    return NULL;
}

static const char *look_up_name(const char *name, const long *subscript, long *value, void *data)
{
    const Scope *scope = data;
    int index = parameter_index(scope->arguments->program, name);
    if (index < 0)
        return arena_format(scope->arena, "`%s` is not a parameter of `%s`", name, scope->arguments->program->name);
    return parameter_value(scope, index, subscript, value);
}

static bool look_up_symbol(const Symbol *symbol, long offset, long *value, void *data)
{
    Scope *scope = data;
    if (symbol->parameter < 0)
        scope->problem = arena_format(scope->arena, "it depends on `%s`, which is not a parameter", symbol->name);
    else
        scope->problem = parameter_value(scope, symbol->parameter, symbol->rank ? &offset : NULL, value);
    return !scope->problem;
}

const char *shape_length(Arena *arena, const Arguments *arguments, int array, const long *integers, size_t *elements)
{
    const Argument *argument = &arguments->values[array];
    Scope scope = {arena, arguments, integers, NULL};
    long length = (long)argument->elements;
    if (argument->extent)
        scope.problem = extent_evaluate(arena, argument->extent, look_up_name, &scope, &length);
    else if (argument->inferred && !evaluate(argument->inferred, look_up_symbol, &scope, &length) && !scope.problem)
        scope.problem = "computing it overflows or divides by zero";
    *elements = length > 0 ? (size_t)length : 0;
    return scope.problem;
}

bool shape_is_fixed(const Arguments *arguments, int array)
{
    return arguments->values[array].contents && !scalar_is_float(arguments->program->parameters.items[array].scalar);
}

static long *copy_integers(Arena *arena, const Arguments *arguments)
{
    return arena_copy(arena, arguments->integers, sizeof(long) * (size_t)arguments->program->parameters.count);
}

static bool length_follows(Arena *arena, const Arguments *arguments, int array, int size)
{
    long *integers = copy_integers(arena, arguments);
    size_t tuned = 0;
    shape_length(arena, arguments, array, integers, &tuned);
    long probes[] = {0, integers[size] / 2, integers[size] - 1};
    for (int i = 0; i < COUNT_OF(probes); i++) {
        integers[size] = probes[i];
        size_t probed = 0;
        if (shape_length(arena, arguments, array, integers, &probed) || probed != tuned)
            return true;
    }
    return false;
}

bool shape_is_free(Arena *arena, const Arguments *arguments, int parameter)
{
    const Program *program = arguments->program;
    if (!arguments->values[parameter].is_size || arguments->integers[parameter] <= 0)
        return false;
    bool any_fixed = false;
    for (int i = 0; i < program->parameters.count; i++)
        any_fixed |= shape_is_fixed(arguments, i);

    /* An array that needed an --extent is likely to be what the fixed ones point into. */
    for (int i = 0; any_fixed && i < program->parameters.count; i++)
        if ((shape_is_fixed(arguments, i) || arguments->values[i].extent) &&
            length_follows(arena, arguments, i, parameter))
            return false;
    return true;
}

long *shape_capped(Arena *arena, const Arguments *arguments, long cap)
{
    long *integers = copy_integers(arena, arguments);
    for (int i = 0; i < arguments->program->parameters.count; i++)
        if (integers[i] > cap && shape_is_free(arena, arguments, i))
            integers[i] = cap;
    return integers;
}

bool shape_equal(const Arguments *arguments, const long *a, const long *b)
{
    return memcmp(a, b, sizeof(long) * (size_t)arguments->program->parameters.count) == 0;
}

const char *shape_text(Arena *arena, const Arguments *arguments, const long *integers)
{
    Text text = {.arena = arena};
    for (int i = 0; i < arguments->program->parameters.count; i++)
        if (arguments->values[i].is_size)
            text_add(&text, "%s%s=%ld", text.length ? ", " : "", arguments->program->parameters.items[i].name,
                     integers[i]);
    return text.length ? text_string(&text) : "the given arguments";
}
