/* Lengths stay expressions, so that the winner can be checked at sizes that nobody typed. */
#include "autotune/measure/shape.h"

#include "ast/evaluate.h"
#include "ast/text.h"
#include "autotune/measure/extent.h"
#include "autotune/measure/memory.h"
#include "autotune/measure/number.h"

#include <limits.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    const long *integers;
    const char *problem;
    size_t row;
    bool uses_row;
} Scope;

bool is_pointer(const Parameter *parameter)
{
    return parameter->kind == PARAMETER_ADDRESS || (parameter->kind == PARAMETER_ARRAY && !parameter->own_elements);
}

bool holds_pointers(const Program *program, int array)
{
    FOR_EACH (member, program->parameters)
        if (member->origin == ORIGIN_MEMBER && member->holder == array && is_pointer(member))
            return true;
    return false;
}

bool lies_in_library(const Program *program, int parameter)
{
    const Parameter *own = &program->parameters.items[parameter], *holder = &program->parameters.items[own->holder];
    return own->origin == ORIGIN_GLOBAL ||
           (own->origin == ORIGIN_MEMBER && holder->origin == ORIGIN_GLOBAL && holder->own_elements);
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
    if (!scalar_is_integer(parameter->scalar) || parameter->fields.count == 0)
        return arena_format(scope->arena, "`%s` is not of an integer type", name);
    if (parameter->kind == PARAMETER_SCALAR && !argument->text && !argument->null)
        return arena_format(scope->arena, "it depends on `%s`, which needs --set %s", name,
                            assignment_text(scope->arena, name, "VALUE"));
    if (parameter->kind == PARAMETER_SCALAR) {
        *value = scope->integers[index];
        return subscript ? arena_format(scope->arena, "`%s` is not an array", name) : NULL;
    }
    if (!subscript)
        return arena_format(scope->arena, "`%s` is an array, and needs a subscript", name);
    if (!argument->contents)
        return arena_format(scope->arena, "it depends on the contents of `%s`, which needs --input %s", name,
                            assignment_text(scope->arena, name, "FILE.npy"));
    if (parameter->many)
        return arena_format(scope->arena, "it depends on the contents of `%s`, which differ from row to row", name);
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
    Scope *scope = data;
    const Program *program = scope->arguments->program;
    int index = subscript ? parameter_named(program, arena_format(scope->arena, "%s[%ld]", name, *subscript)) : -1;
    if (index >= 0)
        return parameter_value(scope, index, NULL, value);
    index = parameter_named(program, name);
    if (index < 0 && !subscript && strcmp(name, "row") == 0) {
        *value = (long)scope->row;
        scope->uses_row = true;
        return NULL;
    }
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

static size_t row_length(Scope *scope, int array)
{
    const Argument *argument = &scope->arguments->values[array];
    long length = argument->rows.lengths ? 0 : (long)argument->rows.each;
    if (argument->extent)
        scope->problem = extent_evaluate(scope->arena, argument->extent, look_up_name, scope, &length);
    else if (argument->inferred && !evaluate(argument->inferred, look_up_symbol, scope, &length) && !scope->problem)
        scope->problem = "computing it overflows or divides by zero";
    return length > 0 ? (size_t)length : 0;
}

const char *shape_length(Arena *arena, const Arguments *arguments, int array, const long *integers, size_t *elements)
{
    Scope scope = {arena, arguments, .integers = integers};
    *elements = row_length(&scope, array);
    return scope.problem;
}

/* Evaluating an extent leaves names in the arena, and there may be millions of rows. */
static const char *measure_each_row(Scope scope, int array, Rows *rows)
{
    Arena *arena = scope.arena;
    if (memory_needed(&scope.arguments->program->parameters.items[array], (Rows){.count = rows->count}) >
        memory_available())
        return arena_format(arena, "its %zu rows do not fit in memory", rows->count);
    size_t *lengths = NEW_ARRAY(arena, size_t, rows->count);
    *rows = (Rows){.count = rows->count, .lengths = lengths};
    scope.arena = arena_new();
    for (scope.row = 0; scope.row < rows->count && !scope.problem; scope.row++) {
        lengths[scope.row] = row_length(&scope, array);
        if (__builtin_add_overflow(rows->elements, lengths[scope.row], &rows->elements))
            rows->elements = SIZE_MAX;
    }
    const char *problem = scope.problem ? arena_format(arena, "%s", scope.problem) : NULL;
    arena_free(scope.arena);
    return problem;
}

const char *shape_rows(Arena *arena, const Arguments *arguments, int array, const long *integers, const Rows *holder,
                       Rows *rows)
{
    const Parameter *parameters = arguments->program->parameters.items;
    size_t count = !holder ? 1 : parameters[parameters[array].holder].single ? holder->count : holder->elements;
    *rows = (Rows){.count = count, .each = NULL_ROW};
    if (arguments->values[array].null || count == 0)
        return NULL;
    Scope scope = {arena, arguments, .integers = integers};
    rows->each = row_length(&scope, array);
    if (__builtin_mul_overflow(count, rows->each, &rows->elements))
        rows->elements = SIZE_MAX;
    return scope.uses_row && !scope.problem ? measure_each_row(scope, array, rows) : scope.problem;
}

/* A size that has a value of its own is set anew in each check. */
static bool holds_integers(const Arguments *arguments, int array)
{
    const Program *program = arguments->program;
    int integers = 0;
    FOR_EACH (field, program->parameters.items[array].fields)
        integers += !scalar_is_float(field->scalar);
    for (int i = array + 1; i < program->parameters.count; i++) {
        const Parameter *member = &program->parameters.items[i];
        integers -= member->origin == ORIGIN_MEMBER && member->holder == array && member->kind == PARAMETER_SCALAR &&
                    scalar_is_integer(member->scalar) && arguments->values[i].text;
    }
    return integers > 0;
}

bool shape_is_fixed(const Arguments *arguments, int array)
{
    const Program *program = arguments->program;
    const Argument *argument = &arguments->values[array];
    if ((argument->contents && holds_integers(arguments, array)) ||
        ((argument->contents || argument->recorded) && argument->rows.lengths))
        return true;
    for (int i = array + 1; program->parameters.items[array].kind == PARAMETER_ARRAY && i < program->parameters.count;
         i++) {
        const Parameter *member = &program->parameters.items[i];
        if (member->many && member->holder == array && shape_is_fixed(arguments, i))
            return true;
    }
    return false;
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
