/* Settles each array's length, holders first, and sees that all of them fit in memory. */
#include "autotune/measure/parser.h"

#include "ast/analysis/lengths.h"
#include "ast/text.h"
#include "autotune/measure/memory.h"
#include "autotune/measure/shape.h"

#include <string.h>

/* Takes the first length that can be worked out. Returns why there is none, or NULL. */
static const char *choose_length(Parser *parser, int index, Length length, size_t *needed)
{
    Argument *argument = &parser->values[index];
    const char *problem = length.unknown;
    const Expr *sources[] = {length.elements, parser->program->parameters.items[index].declared_length};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        argument->inferred = sources[i];
        const char *failure = shape_length(parser->arena, parser->result, index, parser->integers, needed);
        if (sources[i] && !failure)
            return NULL;
        problem = problem ? problem : failure;
    }
    argument->inferred = NULL;
    return problem;
}

/* A variable keeps its own length. What its contents leave out is zero. */
static const char *settle_variable(Parser *parser, int index, Length length)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    Argument *argument = &parser->values[index];
    size_t own = parameter->own_elements, given = argument->elements, needed = 0;
    argument->extent = NULL;
    if (argument->contents && given > own)
        return arena_format(parser->arena, "`%s` has %zu elements, and is given %zu", parameter->name, own, given);
    if (argument->contents && !argument->recorded && !choose_length(parser, index, length, &needed) && given < needed &&
        given < own)
        return arena_format(parser->arena,
                            "the --input for `%s` is too short: it has %zu elements, and the function uses %zu",
                            parameter->name, given, needed);
    if (argument->contents && given < own)
        argument->contents = memcpy(arena_allocate(parser->arena, own * parameter->element_bytes), argument->contents,
                                    given * parameter->element_bytes);
    argument->inferred = NULL;
    argument->rows = (Rows){1, own, NULL, own};
    return NULL;
}

static bool any_size_overridden(const Parser *parser)
{
    for (int i = 0; i < parser->program->parameters.count; i++)
        if (parser->overridden[i] && parser->values[i].is_size)
            return true;
    return false;
}

/* The code's own length may be too much, where a branch was not taken. It then says nothing about other sizes. */
static const char *keep_recorded(Parser *parser, int index, Rows needed)
{
    Argument *argument = &parser->values[index];
    const char *name = parser->program->parameters.items[index].name;
    if (argument->rows.count != needed.count)
        return arena_format(parser->arena, "the recorded `%s` has %zu rows, and there are %zu pointers to them", name,
                            argument->rows.count, needed.count);
    if (needed.elements <= argument->rows.elements)
        return NULL;
    if (argument->extent || (!argument->rows.lengths && any_size_overridden(parser)))
        return arena_format(parser->arena, "the recorded `%s` is too short: it has %zu elements, and %s %zu", name,
                            argument->rows.elements, argument->extent ? "its --extent is" : "these sizes need",
                            needed.elements);
    argument->inferred = NULL;
    return NULL;
}

/* The file's numbers are shared out equally among the rows. */
static const char *fit_input(Parser *parser, int index, Rows needed)
{
    Argument *argument = &parser->values[index];
    const char *name = parser->program->parameters.items[index].name;
    if (argument->elements < needed.elements)
        return arena_format(parser->arena, "the --input for `%s` is too short: it has %zu elements, and %s %zu", name,
                            argument->elements, argument->extent ? "its --extent is" : "the function uses",
                            needed.elements);
    argument->rows = needed;
    if (needed.lengths || needed.count == 0)
        return NULL;
    if (argument->elements % needed.count != 0)
        return arena_format(parser->arena, "the --input for `%s` has %zu elements, which do not make %zu equal rows",
                            name, argument->elements, needed.count);
    argument->rows = (Rows){needed.count, argument->elements / needed.count, NULL, argument->elements};
    return NULL;
}

static const char *settle_array(Parser *parser, int index, Length length, const Rows *holder)
{
    Arena *arena = parser->arena;
    const Parameter *parameter = &parser->program->parameters.items[index];
    Argument *argument = &parser->values[index];
    const char *name = parameter->name;
    if (parameter->own_elements)
        return settle_variable(parser, index, length);

    size_t each = 0;
    const char *problem = argument->extent || argument->null ? NULL : choose_length(parser, index, length, &each);
    if (problem && !argument->contents && !argument->recorded)
        return at_parameter(parser, parameter,
                            arena_format(arena,
                                         "cannot infer the length of `%s`: %s\n    add --extent %s, where LENGTH is a "
                                         "C expression over the parameters%s",
                                         name, problem, assignment_text(arena, name, "LENGTH"),
                                         parameter->many ? " and `row`" : ""));
    Rows needed;
    problem = shape_rows(arena, parser->result, index, parser->integers, holder, &needed);
    if (problem)
        return argument->extent ? arena_format(arena, "--extent %s=%s: %s", name, argument->extent, problem) : problem;
    if (argument->recorded && !argument->null)
        return keep_recorded(parser, index, needed);
    if (argument->contents)
        return fit_input(parser, index, needed);
    argument->rows = needed;
    return NULL;
}

/* A size in a struct that whet makes up would be random. */
static const char *check_sizes(Parser *parser, const bool *is_size)
{
    Text problems = {.arena = parser->arena};
    for (int i = 0; i < parser->program->parameters.count; i++) {
        const Parameter *parameter = &parser->program->parameters.items[i];
        Argument *argument = &parser->values[i];
        argument->is_size = is_size[i] && argument->text;
        if (!is_size[i] || argument->text || argument->null || lies_in_library(parser->program, i) ||
            parser->values[parameter->holder].contents)
            continue;
        const char *message =
            arena_format(parser->arena, "the size `%s` (%s) has no value; add --set %s", parameter->name,
                         parameter->type, assignment_text(parser->arena, parameter->name, "VALUE"));
        text_add(&problems, "%s%s", problems.length ? "\n" : "", at_parameter(parser, parameter, message));
    }
    return problems.length ? text_string(&problems) : NULL;
}

static const char *settle_each(Parser *parser, const Length *lengths)
{
    Text problems = {.arena = parser->arena};
    bool *failed = NEW_ARRAY(parser->arena, bool, parser->program->parameters.count);
    for (int i = 0; i < parser->program->parameters.count; i++) {
        const Parameter *parameter = &parser->program->parameters.items[i];
        if (parameter->kind != PARAMETER_ARRAY)
            continue;
        bool is_member = parameter->origin == ORIGIN_MEMBER;
        failed[i] = is_member && failed[parameter->holder];
        if (failed[i] && parser->values[i].given)
            continue;
        const char *problem =
            settle_array(parser, i, lengths[i], is_member ? &parser->values[parameter->holder].rows : NULL);
        parser->values[i].elements = parser->values[i].rows.elements;
        failed[i] |= problem != NULL;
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
    for (int i = 0; i < parser->program->parameters.count; i++) {
        double bytes = memory_needed(&parser->program->parameters.items[i], parser->values[i].rows);
        total += bytes;
        if (bytes > most) {
            most = bytes;
            largest = i;
        }
    }
    double limit = given_limit ? (double)given_limit : memory_available();
    if (total <= limit)
        return NULL;
    return arena_format(parser->arena,
                        "the arrays and the copies for checking them need %s of memory, and %s is free; the largest, "
                        "`%s`, has %zu elements, so tune at smaller sizes",
                        memory_text(parser->arena, total), memory_text(parser->arena, limit),
                        parser->program->parameters.items[largest].name, parser->values[largest].elements);
}

const char *settle_arrays(Parser *parser, size_t memory_limit)
{
    Lengths lengths = infer_lengths(parser->arena, parser->program, parser->integers);
    const char *problem = check_sizes(parser, lengths.is_size);
    if (!problem)
        problem = settle_each(parser, lengths.lengths);
    return problem ? problem : check_memory(parser, memory_limit);
}
