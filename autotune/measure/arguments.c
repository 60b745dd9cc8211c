/* Turns the command line's words into a value or a length for every parameter. Each step returns NULL, or a message
 * that names the parameter and shows what to type. */
#include "autotune/measure/arguments.h"

#include "ast/analysis/lengths.h"
#include "ast/text.h"
#include "autotune/measure/memory.h"
#include "autotune/measure/npy.h"
#include "autotune/measure/number.h"
#include "autotune/measure/sample.h"
#include "autotune/measure/shape.h"

#include <limits.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Program *program;
    Argument *values;
    long *integers;
    const Arguments *result;
} Parser;

typedef struct {
    const char *name, *form;
    ParameterKind kind;
    const char *(*take)(Parser *parser, int index, const char *value);
} Option;

static const char *at_parameter(const Parser *parser, const Parameter *parameter, const char *message)
{
    Location at = parameter->location;
    return at.file ? arena_format(parser->arena, "%s:%d:%d: %s", at.file, at.line, at.column, message) : message;
}

static const char *take_scalar(Parser *parser, int index, const char *text)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    if (parameter->boolean && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        text = *text == 't' ? "1" : "0";
    long double value = 0;
    const char *problem = number_parse(parser->arena, parameter->scalar, text, &value);
    if (parameter->boolean && (problem || value > 1))
        problem = "is not 0, 1, false or true";
    if (problem)
        return arena_format(parser->arena, "`%s` %s", text, problem);

    parser->values[index].text = number_text(parser->arena, parameter->scalar, value);
    if (scalar_is_float(parameter->scalar))
        parser->values[index].real = (double)value;
    else
        parser->integers[index] = value > (long double)LONG_MAX ? (long)(unsigned long)value : (long)value;
    return NULL;
}

static const char *take_input(Parser *parser, int index, const char *path)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    size_t numbers = numbers_in_element(parameter);
    if (numbers == 0)
        return "an .npy file can fill an array of structs only if all their fields have one type";
    NpyArray array;
    const char *problem = npy_read(parser->arena, path, parameter->scalar, &array);
    if (problem)
        return problem;
    if (array.count % numbers != 0)
        return arena_format(parser->arena, "its %zu numbers do not make whole structs of %zu", array.count, numbers);
    for (size_t i = 0; parameter->boolean && i < array.count; i++)
        if (((const unsigned char *)array.numbers)[i] > 1)
            return arena_format(parser->arena, "its element %zu is neither 0 nor 1", i);
    parser->values[index].contents = array.numbers;
    parser->values[index].elements = array.count / numbers;
    return NULL;
}

static const char *take_extent(Parser *parser, int index, const char *text)
{
    parser->values[index].extent = text;
    return NULL;
}

static const char *no_such_parameter(const Parser *parser, const Option *option, const char *name)
{
    const char *kind = option->kind == PARAMETER_SCALAR ? "scalar" : "array";
    Text text = {.arena = parser->arena};
    if (parameter_index(parser->program, name) < 0)
        text_add(&text, "`%s` has no parameter `%s`", parser->program->name, name);
    else if (option->kind == PARAMETER_SCALAR)
        text_add(&text, "`%s` is an array, whose contents come from --input", name);
    else
        text_add(&text, "`%s` is a scalar, whose value comes from --set", name);
    int listed = 0;
    FOR_EACH (parameter, parser->program->parameters)
        if (parameter->kind == option->kind) {
            if (listed++ == 0)
                text_add(&text, "; the %s parameters are:", kind);
            text_add(&text, "%s %s", listed > 1 ? "," : "", parameter->name);
        }
    if (listed == 0)
        text_add(&text, "; there are no %s parameters", kind);
    return text_string(&text);
}

static const char *take_word(Parser *parser, const Option *option, const char *word, bool *given)
{
    const char *equals = strchr(word, '=');
    if (!equals || equals == word || !equals[1])
        return arena_format(parser->arena, "expected NAME=%s", option->form);
    const char *name = arena_string(parser->arena, word, (size_t)(equals - word));
    int index = parameter_index(parser->program, name);
    if (index < 0 || parser->program->parameters.items[index].kind != option->kind)
        return no_such_parameter(parser, option, name);
    if (given[index])
        return arena_format(parser->arena, "`%s` is given twice", name);
    given[index] = true;
    return option->take(parser, index, equals + 1);
}

static const char *take_words(Parser *parser, Option option, StringList words)
{
    bool *given = NEW_ARRAY(parser->arena, bool, parser->program->parameters.count);
    FOR_EACH (word, words) {
        const char *problem = take_word(parser, &option, *word, given);
        if (problem)
            return arena_format(parser->arena, "%s %s: %s", option.name, *word, problem);
    }
    return NULL;
}

static const char *check_signature(const Parser *parser)
{
    if (parser->program->parameters.count > MAX_PARAMETERS)
        return arena_format(parser->arena, "`%s` has more than %d parameters", parser->program->name, MAX_PARAMETERS);
    FOR_EACH (parameter, parser->program->parameters)
        if (parameter->kind == PARAMETER_UNSUPPORTED)
            return at_parameter(parser, parameter,
                                arena_format(parser->arena,
                                             "cannot make up a value for `%s`, of type `%s`: only numbers, and "
                                             "pointers to numbers or to structs of them, can be arguments",
                                             parameter->name, parameter->type));
    return NULL;
}

static const char *check_scalars_are_set(const Parser *parser)
{
    Text text = {.arena = parser->arena};
    for (int i = 0; i < parser->program->parameters.count; i++) {
        const Parameter *parameter = &parser->program->parameters.items[i];
        if (parameter->kind != PARAMETER_SCALAR || parser->values[i].text)
            continue;
        const char *message = arena_format(parser->arena, "the parameter `%s` (%s) has no value; add --set %s=VALUE",
                                           parameter->name, parameter->type, parameter->name);
        text_add(&text, "%s%s", text.length ? "\n" : "", at_parameter(parser, parameter, message));
    }
    return text.length ? text_string(&text) : NULL;
}

static const char *settle_length(Parser *parser, int index, Length length)
{
    Arena *arena = parser->arena;
    const Parameter *parameter = &parser->program->parameters.items[index];
    Argument *argument = &parser->values[index];
    const char *name = parameter->name;

    size_t needed = 0;
    const char *problem = length.unknown;
    const Expr *sources[] = {length.elements, parameter->declared_length};
    for (int i = 0; i < COUNT_OF(sources) && !argument->extent && !argument->inferred; i++) {
        argument->inferred = sources[i];
        const char *failure = shape_length(arena, parser->result, index, parser->integers, &needed);
        if (failure) {
            argument->inferred = NULL;
            problem = problem ? problem : failure;
        }
    }
    if (problem && !argument->inferred && !argument->extent && !argument->contents)
        return at_parameter(parser, parameter,
                            arena_format(arena,
                                         "cannot infer the length of `%s`: %s\n    add --extent %s=LENGTH, "
                                         "where LENGTH is a C expression over the parameters",
                                         name, problem, name));

    problem = shape_length(arena, parser->result, index, parser->integers, &needed);
    if (problem)
        return arena_format(arena, "--extent %s=%s: %s", name, argument->extent, problem);
    if (!argument->contents)
        argument->elements = needed;
    else if (argument->elements < needed)
        return arena_format(arena, "the --input for `%s` is too short: it has %zu elements, and %s %zu", name,
                            argument->elements, argument->extent ? "its --extent is" : "the function uses", needed);
    return NULL;
}

static const char *settle_lengths(Parser *parser)
{
    Lengths lengths = infer_lengths(parser->arena, parser->program, parser->integers);
    Text problems = {.arena = parser->arena};
    for (int i = 0; i < parser->program->parameters.count; i++) {
        parser->values[i].is_size = lengths.is_size[i];
        if (parser->program->parameters.items[i].kind != PARAMETER_ARRAY)
            continue;
        const char *problem = settle_length(parser, i, lengths.lengths[i]);
        if (problem)
            text_add(&problems, "%s%s", problems.length ? "\n" : "", problem);
    }
    return problems.length ? text_string(&problems) : NULL;
}

static const char *check_memory(const Parser *parser, size_t given_limit)
{
    double total = 0;
    double most = 0;
    int largest = 0;
    size_t longest = 0;
    for (int i = 0; slot_parameter(parser->program, i); i++) {
        const Global *global = slot_global(parser->program, i);
        size_t elements = global ? global->elements : parser->values[i].elements;
        double bytes = memory_needed(slot_parameter(parser->program, i), elements);
        total += bytes;
        if (bytes > most) {
            most = bytes;
            largest = i;
            longest = elements;
        }
    }
    double limit = given_limit ? (double)given_limit : memory_available();
    if (total <= limit)
        return NULL;
    return arena_format(parser->arena,
                        "the arrays and the copies for checking them need %s of memory, and %s is free; the largest, "
                        "`%s`, has %zu elements, so tune at smaller sizes",
                        memory_text(parser->arena, total), memory_text(parser->arena, limit),
                        slot_parameter(parser->program, largest)->name, longest);
}

const Arguments *arguments_parse(Arena *arena, const Program *program, const ArgumentRequest *request,
                                 const char **error)
{
    Arguments *result = NEW(arena, Arguments);
    Parser parser = {arena, program, NEW_ARRAY(arena, Argument, program->parameters.count),
                     NEW_ARRAY(arena, long, program->parameters.count), result};
    *result = (Arguments){program, parser.values, parser.integers};

    *error = check_signature(&parser);
    if (!*error)
        *error = take_words(&parser, (Option){"--set", "VALUE", PARAMETER_SCALAR, take_scalar}, request->sets);
    if (!*error)
        *error = take_words(&parser, (Option){"--input", "FILE.npy", PARAMETER_ARRAY, take_input}, request->inputs);
    if (!*error)
        *error = take_words(&parser, (Option){"--extent", "LENGTH", PARAMETER_ARRAY, take_extent}, request->extents);
    if (!*error)
        *error = check_scalars_are_set(&parser);
    if (!*error)
        *error = settle_lengths(&parser);
    if (!*error)
        *error = check_memory(&parser, request->memory_limit);
    return *error ? NULL : result;
}
