/* Takes the values of a recorded call. They come from files, so nothing about their shape is taken for granted. */
#include "autotune/measure/parser.h"

#include "autotune/measure/memory.h"
#include "autotune/measure/number.h"
#include "autotune/measure/shape.h"

static const char *take_number(Parser *parser, int index, const Supplied *supplied)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    if (!supplied->contents || parameter->many)
        return NULL;
    if (supplied->bytes != parameter->element_bytes)
        return arena_format(parser->arena, "has %zu bytes, and its type has %zu", supplied->bytes,
                            parameter->element_bytes);
    set_number(parser, index, number_load(parameter->scalar, supplied->contents));
    parser->values[index].given = true;
    return NULL;
}

/* Rows of one length can be made shorter for a check, as a plain array can. */
static Rows rows_of(const Supplied *supplied)
{
    Rows rows = {.count = supplied->row_count, .each = supplied->row_count ? supplied->rows[0] : 0};
    for (size_t i = 0; i < rows.count; i++) {
        if (supplied->rows[i] != rows.each || supplied->rows[i] == NULL_ROW)
            rows.lengths = supplied->rows;
        if (supplied->rows[i] != NULL_ROW && __builtin_add_overflow(rows.elements, supplied->rows[i], &rows.elements))
            rows.elements = SIZE_MAX;
    }
    return rows;
}

static const char *take_array(Parser *parser, int index, const Supplied *supplied)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    Argument *argument = &parser->values[index];
    size_t elements = supplied->bytes / parameter->element_bytes;
    if (supplied->bytes % parameter->element_bytes != 0)
        return arena_format(parser->arena, "has %zu bytes, which do not make whole elements of %zu", supplied->bytes,
                            parameter->element_bytes);
    argument->rows = parameter->many ? rows_of(supplied) : (Rows){1, elements, NULL, elements};
    if (supplied->contents && argument->rows.elements != elements)
        return arena_format(parser->arena, "has %zu elements, and its rows have %zu", elements,
                            argument->rows.elements);
    argument->contents = supplied->contents;
    argument->elements = argument->rows.elements;
    argument->given = argument->recorded = true;
    return NULL;
}

static const char *take_value(Parser *parser, int index, const Supplied *supplied)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    if (supplied->null && is_pointer(parameter)) {
        parser->values[index].null = parser->values[index].given = true;
        return NULL;
    }
    if (supplied->null)
        return parameter->origin == ORIGIN_MEMBER ? NULL : "is null, and is no pointer";
    if (parameter->kind == PARAMETER_SCALAR)
        return take_number(parser, index, supplied);
    return parameter->kind == PARAMETER_ARRAY ? take_array(parser, index, supplied) : NULL;
}

/* Two arrays that hold pointers would each want their own in the bytes that they share. */
static bool may_share(const Parser *parser, int index)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    return parameter->kind == PARAMETER_ARRAY && !parameter->many && !parser->values[index].null &&
           !holds_pointers(parser->program, index);
}

static const char *take_overlap(Parser *parser, int index, const Supplied *supplied)
{
    const Parameter *parameters = parser->program->parameters.items;
    int host = parameter_index(parser->program, supplied->inside);
    if (host < 0 || parameters[host].kind == PARAMETER_UNSUPPORTED)
        return arena_format(parser->arena, "lies in `%s`, which is no array", supplied->inside);
    if (!may_share(parser, index) || !may_share(parser, host) || parameters[index].own_elements)
        return NULL;

    size_t offset = supplied->offset;
    if ((double)offset > memory_available())
        return arena_format(parser->arena, "starts too far from `%s`", parameters[host].name);
    if (parser->values[host].inside >= 0) {
        offset += parser->values[host].offset;
        host = parser->values[host].inside;
    }
    if (host == index)
        return "lies in itself";
    for (int i = 0; i < parser->program->parameters.count; i++)
        if (i == index || parser->values[i].inside == index) {
            parser->values[i].inside = host;
            parser->values[i].offset += offset;
        }
    return NULL;
}

const char *take_supplied(Parser *parser, SuppliedList supplied)
{
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (each, supplied) {
            int index = parameter_index(parser->program, each->name);
            const char *problem = NULL;
            if (index < 0)
                problem = arena_format(parser->arena, "is nothing that `%s` uses", parser->program->name);
            else if (pass == 0)
                problem = take_value(parser, index, each);
            else if (each->inside && parser->values[index].inside < 0)
                problem = take_overlap(parser, index, each);
            if (problem)
                return arena_format(parser->arena, "the recorded `%s` %s; record the call again", each->name, problem);
        }
    return NULL;
}
