/* Checks the function's signature, describes its result, and finds the parts of its text that a variant replaces. */
#include "ast/import/signature.h"

#include "ast/import/elements.h"
#include "ast/import/spans.h"

#include <ctype.h>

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

static const char *read_result(const Unit *unit, const Function *function, Program *program)
{
    Arena *arena = unit->arena;
    CXType type = clang_getUnqualifiedType(clang_getCursorResultType(function->cursor));
    CXType canonical = clang_getCanonicalType(type);
    if (canonical.kind == CXType_Void)
        return NULL;
    program->return_type = take_string(arena, clang_getTypeSpelling(type));
    Element element = read_element(arena, NULL, canonical, true);
    if (element.problem)
        return unit_error(unit, function->cursor, "`%s` returns `%s`, which %s; store the result through a pointer",
                          function->name, program->return_type, element.problem);

    program->result = (Parameter){.kind = is_number(canonical) ? PARAMETER_SCALAR : PARAMETER_ARRAY};
    describe_element(&program->result, element);
    FOR_EACH (leaf, element.leaves)
        if (leaf->type.kind == CXType_Pointer)
            PUSH(arena, program->result_pointers, leaf->offset);
    return NULL;
}

/* In a parameter's size, which is worked out again where a variant hands the parameter on. A helper may assign its own
 * variables, and the C library's functions are taken for harmless. */
static bool has_effect(const Node *node, int depth)
{
    enum { MOST_DEPTH = 4 };
    FOR_EACH (child, node->children)
        if (has_effect(*child, depth))
            return true;
    if (node_is_assignment(node)) {
        const Variable *target = node_child(node, 0)->variable;
        return !depth || !target || target->is_static;
    }
    if (node->kind != CXCursor_CallExpr || cursor_is_in_system_header(call_target(node)))
        return false;
    return !node->callee || depth == MOST_DEPTH || has_effect(node->callee->body, depth + 1);
}

const char *read_signature(const Unit *unit, const Function *function, Program *program)
{
    CXType type = function->root->type;
    program->name = function->name;
    program->location = unit_location(unit, clang_getCursorLocation(function->cursor));
    if (type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type))
        return unit_error(unit, function->cursor,
                          "`%s` is variadic; move its loops to a function with a fixed list of parameters, and tune "
                          "that",
                          function->name);
    FOR_EACH (parameter, function->parameters)
        if (!*(*parameter)->variable->name)
            return unit_error(unit, (*parameter)->cursor, "a parameter of `%s` has no name; give it one",
                              function->name);
    FOR_EACH (parameter, function->parameters)
        if (has_effect(*parameter, 0))
            return unit_error(
                unit, (*parameter)->cursor,
                "the size of `%s` may have a side effect, which a variant would repeat; pass the size in a parameter",
                (*parameter)->variable->name);
    if (function->parameters.count > MAX_PARAMETERS - MAX_GLOBALS)
        return unit_error(unit, function->cursor, "`%s` has more than %d parameters", function->name,
                          MAX_PARAMETERS - MAX_GLOBALS);
    const char *error = read_result(unit, function, program);
    return error ? error : read_spans(unit, function, program);
}
