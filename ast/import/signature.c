/* Describes the function's parameters and result, and finds the parts of its text that a variant replaces. */
#include "ast/import/signature.h"

#include "ast/import/spans.h"

#include <ctype.h>

static bool points_to_const(CXType type)
{
    /* A canonical array carries its element's qualifiers itself. */
    bool constant = type.kind != CXType_Pointer && clang_isConstQualifiedType(type);
    for (type = type_target(type); type_sort(type) == SORT_ARRAY; type = type_target(type))
        constant |= clang_isConstQualifiedType(type) != 0;
    return constant || clang_isConstQualifiedType(type);
}

bool read_element(Arena *arena, CXType type, Parameter *parameter)
{
    Layout layout = type_layout(arena, type);
    if (!layout.complete)
        return false;
    parameter->scalar = layout.members.items[0].field.scalar;
    parameter->boolean = layout.members.items[0].boolean;
    parameter->element_bytes = (size_t)layout.bytes;
    FOR_EACH (member, layout.members)
        PUSH(arena, parameter->fields, member->field);
    return true;
}

static Parameter read_parameter(const Unit *unit, const Node *node)
{
    Arena *arena = unit->arena;
    Parameter parameter = {.name = node->variable->name,
                           .type = take_string(arena, clang_getTypeSpelling(clang_getCursorType(node->cursor))),
                           .kind = PARAMETER_UNSUPPORTED,
                           .access = node->variable->name,
                           .location = unit_location(unit, clang_getCursorLocation(node->cursor))};
    CXType type = clang_getUnqualifiedType(node->type);
    bool is_array = type_sort(type) == SORT_POINTER || type_sort(type) == SORT_ARRAY;
    if (!is_array && type_sort(type) != SORT_NUMBER)
        return parameter;
    if (!read_element(arena, is_array ? clang_getUnqualifiedType(type_target(type)) : type, &parameter))
        return parameter;

    parameter.kind = is_array ? PARAMETER_ARRAY : PARAMETER_SCALAR;
    parameter.constant = is_array && points_to_const(node->type);
    return parameter;
}

/* libclang's extent leaves out `[[attributes]]` and macros that expand to nothing. */
static size_t begin_with_attributes(const char *code, size_t begin)
{
    for (;;) {
        size_t at = begin;
        while (at > 0 && isspace((unsigned char)code[at - 1]))
            at--;
        if (at < 2 || code[at - 1] != ']' || code[at - 2] != ']')
            return begin;
        int depth = 0;
        do {
            at--;
            depth += (code[at] == ']') - (code[at] == '[');
        } while (at > 0 && depth > 0);
        begin = at;
    }
}

static const char *read_spans(const Unit *unit, const Function *function, Program *program)
{
    const char *code = unit->source.code;
    size_t name;
    bool is_written =
        node_span(unit, function->root, &program->definition) && node_span(unit, function->body, &program->body) &&
        unit_offset(unit, clang_getCursorLocation(function->cursor), &name) && word_is_at(code, name, function->name) &&
        code[program->body.begin] == '{' && code[program->body.end - 1] == '}';
    size_t open = is_written ? skip_blanks(code, skip_word(code, name)) : 0;
    if (!is_written || code[open] != '(' || skip_parentheses(code, open) == open)
        return unit_error(unit, function->cursor,
                          "the name, the parentheses or the braces of `%s` come from a macro; write them out",
                          function->name);

    program->definition.begin = begin_with_attributes(code, program->definition.begin);
    program->parameter_list = (Span){open + 1, skip_parentheses(code, open) - 1};
    FOR_EACH (parameter, function->parameters) {
        size_t at;
        if (unit_offset(unit, clang_getCursorLocation((*parameter)->cursor), &at) && at > program->parameter_list.end)
            return unit_error(unit, function->cursor,
                              "`%s` has an old-style definition; give its parameters' types in the parentheses",
                              function->name);
    }
    return NULL;
}

const char *read_signature(const Unit *unit, const Function *function, Program *program)
{
    Arena *arena = unit->arena;
    CXType type = function->root->type, result = clang_getCursorResultType(function->cursor);
    program->name = function->name;
    program->location = unit_location(unit, clang_getCursorLocation(function->cursor));
    if (type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type))
        return unit_error(unit, function->cursor, "`%s` is variadic; it must have a fixed list of parameters",
                          function->name);

    Sort sort = type_sort(clang_getCanonicalType(result));
    const char *spelling = take_string(arena, clang_getTypeSpelling(result));
    if (sort != SORT_VOID && sort != SORT_NUMBER)
        return unit_error(unit, function->cursor,
                          "`%s` returns `%s`; it must return nothing, an integer, a float or a double", function->name,
                          spelling);
    program->return_type = sort == SORT_VOID ? NULL : spelling;
    program->return_scalar = type_scalar(clang_getCanonicalType(result));

    FOR_EACH (parameter, function->parameters) {
        if (!*(*parameter)->variable->name)
            return unit_error(unit, (*parameter)->cursor, "a parameter of `%s` has no name", function->name);
        PUSH(arena, program->parameters, read_parameter(unit, *parameter));
    }
    program->declared_count = program->parameters.count;
    return read_spans(unit, function, program);
}
