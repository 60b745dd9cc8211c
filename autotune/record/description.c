/* libwhet copies an array back from the host only if it is `written`, so every doubt is settled for that. */
#include "autotune/record/description.h"

#include "ast/analysis/lengths.h"
#include "ast/import/surroundings.h"
#include "ast/line_marks.h"
#include "ast/walk.h"
#include "autotune/record/formula_text.h"

#include <string.h>

typedef struct {
    int parameter;
    bool read, written, tested;
} Usage;

static bool note_expr(const Expr *expr, void *data)
{
    Usage *usage = data;
    if (expr->symbol && expr->symbol->parameter == usage->parameter)
        *(expr->kind == EXPR_ADDRESS ? &usage->tested : &usage->read) = true;
    return true;
}

static bool note_stmt(const Stmt *stmt, void *data)
{
    Usage *usage = data;
    const Expr *exprs[2];
    int count = stmt_own_exprs(stmt, exprs), first = stmt->kind == STMT_ASSIGN;
    for (int index = first; index < count; index++)
        expr_visit(exprs[index], note_expr, usage);
    for (int index = 0; first && index < exprs[0]->count; index++)
        expr_visit(exprs[0]->operands[index], note_expr, usage);
    usage->written |= first && target_symbol(exprs[0])->parameter == usage->parameter;
    return true;
}

static void note_usage(const Program *program, int index, Operand *operand)
{
    const Parameter *parameter = &program->parameters.items[index];
    Usage usage = {.parameter = index};
    stmt_visit(program->sketch->body, note_stmt, &usage);
    bool is_opaque = parameter->escapes || parameter->kind != PARAMETER_ARRAY;
    FOR_EACH (member, program->parameters) {
        if (member->origin != ORIGIN_MEMBER || member->holder != index || member->unused)
            continue;
        usage.read = true;
        usage.written |= !parameter->constant && (member->kind != PARAMETER_SCALAR || !member->constant);
        operand->holds_pointers |= member->kind != PARAMETER_SCALAR;
    }
    operand->shown.read = usage.read || is_opaque;
    operand->shown.written = usage.written || (is_opaque && !parameter->constant);
    operand->optional = usage.tested || is_opaque;
    operand->holds_pointers |= parameter->kind != PARAMETER_ARRAY;
}

static whet_type public_type(bool is_number, Scalar scalar, bool boolean)
{
    static const whet_type TYPES[] = {
        [TYPE_BOOL] = WHET_BOOL,  [TYPE_I8] = WHET_INT8,   [TYPE_U8] = WHET_UINT8,   [TYPE_I16] = WHET_INT16,
        [TYPE_U16] = WHET_UINT16, [TYPE_I32] = WHET_INT32, [TYPE_U32] = WHET_UINT32, [TYPE_I64] = WHET_INT64,
        [TYPE_U64] = WHET_UINT64, [TYPE_F32] = WHET_FLOAT, [TYPE_F64] = WHET_DOUBLE, [TYPE_F80] = WHET_LONG_DOUBLE};
    return !is_number ? WHET_OTHER : boolean ? WHET_BOOL : TYPES[scalar];
}

Operand value_operand(const char *name, const char *declared, const Parameter *parameter)
{
    return (Operand){.shown = {.name = name,
                               .declared = declared,
                               .role = WHET_SCALAR,
                               .type = public_type(parameter->is_number, parameter->scalar, parameter->boolean),
                               .element_bytes = parameter->element_bytes}};
}

static Operand declared_operand(const Program *program, int index)
{
    const Parameter *parameter = &program->parameters.items[index];
    Operand operand = value_operand(parameter->name, parameter->type, parameter);
    whet_parameter *shown = &operand.shown;
    if (parameter->kind == PARAMETER_SCALAR || parameter->own_elements) {
        shown->read = !parameter->unused;
        return operand;
    }
    shown->role = parameter->is_function ? WHET_CALLBACK : WHET_POINTER;
    if (!parameter->is_number && parameter->element_bytes == 1)
        shown->element_bytes = 0;
    if (!parameter->unused)
        note_usage(program, index, &operand);
    shown->written &= !parameter->is_function;
    return operand;
}

static Operand imported_operand(Arena *arena, const Import *import)
{
    Operand operand = {.shown = {.name = import->name,
                                 .declared = import->type,
                                 .role = import->is_function ? WHET_EXTERNAL : WHET_GLOBAL,
                                 .type = public_type(import->is_number, import->scalar, import->boolean),
                                 .element_bytes = import->element_bytes,
                                 .read = true,
                                 .written = import->written}};
    if (import->elements && import->element_bytes)
        operand.formula = operand.shown.length = arena_format(arena, "%zu", import->elements);
    return operand;
}

/* For each of the program's parameters. */
static const int *places_in_signature(Arena *arena, const Program *program, const Loading *loading)
{
    int *places = NEW_ARRAY(arena, int, program->parameters.count);
    for (int index = 0; index < program->parameters.count; index++) {
        const Parameter *parameter = &program->parameters.items[index];
        places[index] = index < program->declared_count ? index : -1;
        FOR_EACH (operand, loading->operands)
            if (parameter->origin == ORIGIN_GLOBAL && operand->shown.role == WHET_GLOBAL &&
                !strcmp(parameter->access, operand->shown.name))
                places[index] = (int)(operand - loading->operands.items);
    }
    return places;
}

static void add_lengths(Arena *arena, const Program *program, const long *integers, Loading *loading)
{
    const Length *lengths = infer_lengths(arena, program, integers).lengths;
    const int *places = places_in_signature(arena, program, loading);
    for (int index = 0; index < program->declared_count; index++) {
        Operand *operand = &loading->operands.items[index];
        if (operand->shown.role == WHET_POINTER && lengths[index].first)
            operand->first = formula_text(arena, program, places, lengths[index].first);
        if (operand->shown.role != WHET_POINTER || !lengths[index].elements)
            continue;
        operand->shown.length = length_text(arena, lengths[index].elements);
        operand->formula = formula_text(arena, program, places, lengths[index].least);
    }
}

/* A global that a parameter hides cannot be told from it by name. */
static const char *find_namesake(Arena *arena, const Program *program, const Surroundings *surroundings)
{
    FOR_EACH (import, surroundings->imports)
        for (int index = 0; index < program->declared_count; index++)
            if (!strcmp(import->name, program->parameters.items[index].name))
                return arena_format(arena, "line %d: the parameter `%s` has the name of a global that must be bound",
                                    program->parameters.items[index].location.line, import->name);
    return NULL;
}

/* The file is not in production, and what it says may bear on the code. */
static const char *find_response_file(Arena *arena, StringList flags)
{
    FOR_EACH (flag, flags)
        if (**flag == '@')
            return arena_format(arena, "it was tuned with flags from the file %s; write them out", *flag);
    return NULL;
}

const Loading *describe_loading(Arena *arena, const Program *program, StringList flags, const long *integers,
                                const char *const *defaults)
{
    Loading *loading = NEW(arena, Loading);
    loading->obstacle = find_response_file(arena, flags);
    if (loading->obstacle)
        return loading;
    Surroundings surroundings =
        find_surroundings(arena, &(ImportRequest){program->path, program->name, flags, false}, program);
    loading->obstacle = surroundings.obstacle ? surroundings.obstacle : find_namesake(arena, program, &surroundings);
    if (loading->obstacle)
        return loading;

    Span span = program->definition;
    *loading = (Loading){.declared_count = program->declared_count,
                         .before = surroundings.before,
                         .original = arena_format(arena, "%s%.*s", line_mark_inside(arena, program, span.begin),
                                                  (int)(span.end - span.begin), program->serial + span.begin),
                         .after = surroundings.after,
                         .architecture = this_architecture(arena),
                         .has_state = surroundings.has_state,
                         .tests_instructions = surroundings.tests_instructions};
    for (int index = 0; index < program->declared_count; index++) {
        PUSH(arena, loading->operands, declared_operand(program, index));
        loading->operands.items[index].shown.default_value = defaults ? defaults[index] : NULL;
    }
    FOR_EACH (import, surroundings.imports)
        PUSH(arena, loading->operands, imported_operand(arena, import));
    add_lengths(arena, program, integers, loading);
    if (program->return_type) {
        Operand result = value_operand("return", program->return_type, &program->result);
        result.shown.written = true;
        result.holds_pointers = program->result_pointers.count > 0;
        loading->result = arena_copy(arena, &result, sizeof result);
    }
    return loading;
}
