/* Any mention of a function counts, since its address may be called. One that the user defines is judged by its body,
 * whatever its name. What lies in other files is left to the check of the linked code. */
#include "ast/import/io_calls.h"

#include "ast/io_names.h"

#include <string.h>

static bool is_console_descriptor(const Node *handle)
{
    CXEvalResult result = clang_Cursor_Evaluate(handle->cursor);
    if (!result)
        return false;
    int value = clang_EvalResult_getKind(result) == CXEval_Int ? clang_EvalResult_getAsInt(result) : 0;
    clang_EvalResult_dispose(result);
    return value == 1 || value == 2;
}

static bool is_console_stream(const Unit *unit, const Node *handle)
{
    handle = node_without_casts(handle);
    if (handle->kind == CXCursor_ConditionalOperator)
        return is_console_stream(unit, node_child(handle, 1)) && is_console_stream(unit, node_child(handle, 2));
    const Variable *variable = handle->variable;
    if (!variable ||
        (variable->cursor.kind == CXCursor_ParmDecl && clang_equalCursors(handle->function->cursor, unit->function)))
        return false;
    /* A stream that is passed around is the console's, or else the call that opens it is reported. */
    return !variable->is_static || !strcmp(variable->name, "stdout") || !strcmp(variable->name, "stderr");
}

static bool reaches_outside(const Unit *unit, const Node *mention, IoUse use)
{
    if (use.kind == IO_NONE || use.kind == IO_ALWAYS)
        return use.kind == IO_ALWAYS;
    const Node *call = mention->parent;
    while (call->implicit)
        call = call->parent;
    if (call->kind != CXCursor_CallExpr || !node_contains(node_child(call, 0), mention) ||
        call->children.count <= use.handle + 1)
        return true;
    const Node *handle = node_child(call, use.handle + 1);
    return use.kind == IO_STREAM ? !is_console_stream(unit, handle) : !is_console_descriptor(handle);
}

static bool makes_system_call(const Unit *unit, const Function *function)
{
    static const char *const INSTRUCTIONS[] = {"syscall", "sysenter", "0x80", "svc", "ecall"};
    const char *text = cursor_text(unit->arena, function->cursor, true);
    /* libclang prints only whole declarations, with each statement on a line. */
    for (const char *at = text; (at = strstr(at, "asm ")); at++) {
        const char *line = arena_string(unit->arena, at, strcspn(at, "\n"));
        for (int i = 0; i < COUNT_OF(INSTRUCTIONS); i++)
            if (strstr(line, INSTRUCTIONS[i]))
                return true;
    }
    return false;
}

/* One that only the user declares may well be their own, in another file: `accept`, `connect`, `link`. */
static bool is_the_systems(const Unit *unit, CXCursor function)
{
    CXCursor definition = clang_getCursorDefinition(function);
    if (!clang_Cursor_isNull(definition))
        return cursor_is_in_system_header(definition);
    return cursor_is_in_system_header(function) || cursor_is_in_system_header(clang_getCanonicalCursor(function)) ||
           !strncmp(cursor_name(unit->arena, function), "__", 2);
}

static void search(const Unit *unit, const Node *node, bool system_call, Program *program)
{
    const char *name = NULL;
    CXCursor target = node->kind == CXCursor_DeclRefExpr && !node->variable ? clang_getCursorReferenced(node->cursor)
                                                                            : clang_getNullCursor();
    if (target.kind == CXCursor_FunctionDecl) {
        const char *called = io_plain_name(unit->arena, cursor_name(unit->arena, target));
        if (is_the_systems(unit, target) && reaches_outside(unit, node, io_use_of(called)))
            name = called;
    } else if (node->kind == CXCursor_GCCAsmStmt && system_call) {
        name = "asm";
    }
    if (name)
        PUSH(unit->arena, program->io_calls,
             (Remark){unit_location(unit, clang_getCursorLocation(node->cursor)), name});
    FOR_EACH (child, node->children)
        search(unit, *child, system_call, program);
}

void find_io_calls(const Unit *unit, const Syntax *syntax, Program *program)
{
    FOR_EACH (function, syntax->functions)
        if (!cursor_is_in_system_header((*function)->cursor))
            search(unit, (*function)->root,
                   node_holds_kind((*function)->root, CXCursor_GCCAsmStmt) && makes_system_call(unit, *function),
                   program);
}
