/* The steps of an import, and the two facts about the function as a whole that need its syntax. */
#include "ast/import/import.h"

#include "ast/import/io_calls.h"
#include "ast/import/line_numbers.h"
#include "ast/import/parameters.h"
#include "ast/import/regions.h"
#include "ast/import/reserved_names.h"
#include "ast/import/signature.h"
#include "ast/import/text_hash.h"
#include "ast/print.h"

#include <inttypes.h>
#include <string.h>

/* Stands for __LINE__ in a second reading, as a function whose value is not known. */
#define ANY_LINE "whet_any_line"

/* The declarations as clang prints them. That shows neither the members of an unnamed type, nor `#pragma pack`. */
static const char *hash_declarations(Arena *arena, const Syntax *syntax)
{
    uint64_t hash = 0xcbf29ce484222325;
    FOR_EACH (declaration, syntax->used)
        if (strcmp(cursor_name(arena, *declaration), ANY_LINE) != 0)
            hash = hash_text(hash, cursor_text(arena, *declaration, true));
    FOR_EACH (definition, syntax->types) {
        hash = hash_text(hash, cursor_text(arena, *definition, true));
        hash = hash_text(hash, arena_format(arena, "%lld", clang_Type_getAlignOf(cursor_type(*definition))));
    }
    return arena_format(arena, "%016" PRIx64, hash);
}

static bool is_float(const Node *node)
{
    return clang_isExpression(node->kind) && node->sort != SORT_POINTER && scalar_is_float(node->scalar);
}

/* As in `printf("%f", x);`, whose count decides nothing. */
static bool is_discarded_call(const Node *node)
{
    return node->kind == CXCursor_CallExpr && node->parent->kind == CXCursor_CompoundStmt &&
           node->parent->parent->kind != CXCursor_StmtExpr;
}

/* Whether a float is compared, tested, or turned into an integer, outside the runs. Adds the bodies of the functions
 * that are called there to `bodies`. */
static bool floats_decide(Arena *arena, const Node *node, RunList runs, NodeList *bodies)
{
    FOR_EACH (run, runs)
        if (run_contains(*run, node))
            return false;
    FOR_EACH (child, node->children) {
        bool is_test = node->kind == CXCursor_IfStmt || node->kind == CXCursor_ConditionalOperator
                           ? *child == node_child(node, 0)
                           : node->kind == CXCursor_WhileStmt && *child != loop_body(node);
        bool gives_integer = clang_isExpression(node->kind) && node->sort == SORT_NUMBER && !is_float(node) &&
                             node->kind != CXCursor_UnaryExpr && !is_discarded_call(node);
        if (((is_test || gives_integer) && is_float(*child)) || floats_decide(arena, *child, runs, bodies))
            return true;
    }
    bool is_new = node->callee != NULL;
    for (int i = 0; is_new && i < bodies->count; i++)
        is_new = bodies->items[i] != node->callee->body;
    if (is_new)
        PUSH(arena, *bodies, node->callee->body);
    return false;
}

static bool any_floats_decide(Arena *arena, const Function *function, RunList runs)
{
    NodeList bodies = {0};
    PUSH(arena, bodies, function->body);
    for (int i = 0; i < bodies.count; i++)
        if (floats_decide(arena, bodies.items[i], runs, &bodies))
            return true;
    return false;
}

static bool holds_integers(const Parameter *array)
{
    FOR_EACH (field, array->fields)
        if (!scalar_is_float(field->scalar))
            return true;
    return false;
}

/* Where a pointer is left counts as one too. */
static bool has_integer_result(const Program *program)
{
    FOR_EACH (parameter, program->parameters) {
        bool is_memory = parameter->kind == PARAMETER_ARRAY || parameter->origin == ORIGIN_GLOBAL;
        bool is_held = parameter->origin == ORIGIN_MEMBER && parameter->kind != PARAMETER_SCALAR;
        if ((is_memory && !parameter->constant && holds_integers(parameter)) ||
            (is_held && !program->parameters.items[parameter->holder].constant))
            return true;
    }
    return holds_integers(&program->result) || program->result_pointers.count > 0;
}

static const char *import_function(const Unit *unit, Program *program)
{
    Syntax syntax;
    const char *error = syntax_build(unit, &syntax);
    if (error)
        return error;
    const Function *function = syntax.functions.items[0];
    error = read_signature(unit, function, program);
    if (error)
        return error;

    read_parameters(unit, &syntax, program);
    read_line_numbers(unit, program);
    program->name_clash = find_reserved_name(unit, &syntax);
    find_io_calls(unit, &syntax, program);
    RunList runs = find_regions(unit, function, program);
    make_sketch(unit, function, program);
    program->hash = hash_declarations(unit->arena, &syntax);
    program->floats_decide_integers = has_integer_result(program) && any_floats_decide(unit->arena, function, runs);
    return NULL;
}

static Program *import_once(Arena *arena, const ImportRequest *request, const char **error)
{
    Unit unit;
    Program *program = NEW(arena, Program);
    const char *problem = unit_open(arena, request, &unit);
    if (!problem) {
        *program = (Program){.path = unit.path,
                             .source = unit.source.text,
                             .serial = unit.source.serial,
                             .source_length = unit.source.length,
                             .macros = unit.macros,
                             .sketch_is_runnable = request->runnable_sketch};
        problem = import_function(&unit, program);
        program->lines.fixed_hash = program->hash;
        program->lines.movable = program->lines.used && !has_line_directive(&unit.source);
    }
    unit_close(&unit);
    if (problem)
        *error = problem;
    return problem ? NULL : program;
}

static const char *regions_text(Arena *arena, const Program *program)
{
    Text text = {.arena = arena};
    FOR_EACH (region, program->regions)
        text_add(&text, "%s\n", stmt_text(arena, (*region)->body));
    return text_string(&text);
}

/* A line number that only goes into a message or a status must not tie the function to its place in the file. If the
 * regions are the same when the number is not known, the hash of that reading serves. */
static void loosen_from_lines(Arena *arena, ImportRequest request, Program *program)
{
    StringList flags = {0};
    FOR_EACH (flag, request.flags)
        PUSH(arena, flags, *flag);
    PUSH(arena, flags, "-D__LINE__=" ANY_LINE "()");
    PUSH(arena, flags, "-D__builtin_LINE=" ANY_LINE);
    request.flags = flags;
    const char *error = NULL, *regions = regions_text(arena, program);
    const Program *loose = import_once(arena, &request, &error);
    program->lines.movable = loose && strcmp(regions, regions_text(arena, loose)) == 0;
    if (program->lines.movable)
        program->hash = loose->hash;
    else if (loose || program->lines.used_inside)
        program->hash = arena_format(arena, "%016" PRIx64, hash_text(hash_text(0, program->hash), regions));
}

const Program *import_program(Arena *arena, const ImportRequest *request, const char **error)
{
    Program *program = import_once(arena, request, error);
    if (program && program->lines.movable)
        loosen_from_lines(arena, *request, program);
    return program;
}
