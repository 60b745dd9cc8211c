/* Finds a value or a length for every parameter: from the file, a recording and the command line, the later over the
 * earlier, and then from the code. */
#include "autotune/measure/parser.h"

#include "ast/text.h"
#include "autotune/measure/number.h"
#include "autotune/measure/shape.h"

#include <limits.h>

const char *at_parameter(const Parser *parser, const Parameter *parameter, const char *message)
{
    Location at = parameter->location;
    return at.file ? arena_format(parser->arena, "%s:%d:%d: %s", at.file, at.line, at.column, message) : message;
}

void set_number(Parser *parser, int index, long double value)
{
    Scalar scalar = parser->program->parameters.items[index].scalar;
    parser->values[index].text = number_text(parser->arena, scalar, value);
    parser->values[index].real = value;
    if (!scalar_is_float(scalar))
        parser->integers[index] = value > (long double)LONG_MAX ? (long)(unsigned long)value : (long)value;
}

/* An integer in supplied structs, if they all have the same. */
static void take_from_holder(Parser *parser, int index)
{
    const Parameter *member = &parser->program->parameters.items[index];
    const Argument *holder = &parser->values[member->holder];
    size_t stride = parser->program->parameters.items[member->holder].element_bytes;
    if (holder->elements == 0 || scalar_is_float(member->scalar))
        return;
    const char *first = (const char *)holder->contents + member->offset;
    long double value = number_load(member->scalar, first);
    for (size_t i = 1; member->many && i < holder->elements; i++)
        if (number_load(member->scalar, first + i * stride) != value)
            return;
    set_number(parser, index, value);
}

static void take_defaults(Parser *parser)
{
    for (int i = 0; i < parser->program->parameters.count; i++) {
        const Parameter *parameter = &parser->program->parameters.items[i];
        Argument *argument = &parser->values[i];
        bool is_member = parameter->origin == ORIGIN_MEMBER;
        if (is_member && parser->values[parameter->holder].null)
            *argument = (Argument){.null = true, .inside = -1};
        else if (argument->text)
            continue;
        else if (parameter->kind == PARAMETER_ADDRESS)
            argument->null |= parameter->unused || lies_in_library(parser->program, i);
        else if (parameter->kind == PARAMETER_SCALAR && is_member && parser->values[parameter->holder].contents)
            take_from_holder(parser, i);
        else if (parameter->initial && parameter->scalar == TYPE_U64)
            set_number(parser, i, (long double)(unsigned long)parameter->initial->integer);
        else if (parameter->initial)
            set_number(parser, i, (long double)parameter->initial->integer);
        else if (parameter->kind == PARAMETER_SCALAR && parameter->origin == ORIGIN_DECLARED && parameter->unused)
            set_number(parser, i, 0);
    }
}

/* NULL if it has all that it needs for now. */
static const char *missing_value(const Parser *parser, int index)
{
    Arena *arena = parser->arena;
    const Parameter *parameter = &parser->program->parameters.items[index];
    if (parser->values[index].text || parser->values[index].null)
        return NULL;
    if (parameter->kind == PARAMETER_UNSUPPORTED)
        return arena_format(arena,
                            "cannot make up a value for `%s`, of type `%s`, which %s\n    move the loops to a "
                            "function that takes the arrays themselves, and tune that",
                            parameter->name, parameter->type, parameter->problem);
    if (parameter->kind == PARAMETER_ADDRESS)
        return arena_format(arena,
                            "cannot make up a value for `%s`, of type `%s`\n    add --set %s, where NAME is NULL, or "
                            "a function or a variable that the file declares;\n    or move the loops to a function "
                            "that does not need it, and tune that",
                            parameter->name, parameter->type, assignment_text(arena, parameter->name, "NAME"));
    if (parameter->kind == PARAMETER_SCALAR && parameter->origin == ORIGIN_DECLARED)
        return arena_format(arena, "the parameter `%s` (%s) has no value; add --set %s=VALUE", parameter->name,
                            parameter->type, parameter->name);
    return NULL;
}

static const char *check_values(const Parser *parser)
{
    Text text = {.arena = parser->arena};
    for (int i = 0; i < parser->program->parameters.count; i++) {
        const char *problem = missing_value(parser, i);
        if (problem)
            text_add(&text, "%s%s", text.length ? "\n" : "",
                     at_parameter(parser, &parser->program->parameters.items[i], problem));
    }
    return text.length ? text_string(&text) : NULL;
}

const Arguments *arguments_parse(Arena *arena, const Program *program, const ArgumentRequest *request,
                                 const char **error)
{
    int count = program->parameters.count;
    Arguments *result = NEW(arena, Arguments);
    Parser parser = {
        arena, program, NEW_ARRAY(arena, Argument, count), NEW_ARRAY(arena, long, count), NEW_ARRAY(arena, bool, count),
        result};
    *result = (Arguments){program, parser.values, parser.integers, NULL};
    for (int i = 0; i < count; i++)
        parser.values[i].inside = -1;

    if ((*error = take_supplied(&parser, request->supplied)) || (*error = take_words(&parser, request)))
        return NULL;
    take_defaults(&parser);
    if ((*error = check_values(&parser)) || (*error = settle_arrays(&parser, request->memory_limit)))
        return NULL;
    return result;
}
