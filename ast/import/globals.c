/* Sorts the variables that outlive a call into those that can be reset and compared, and those that cannot. Code at the
 * end of the file must be able to name one, and whet must be the one that gives its pointers their memory. */
#include "ast/import/globals.h"

#include "ast/import/elements.h"

static bool may_write_through(const Node *pointer)
{
    CXType target = type_target(pointer->type);
    return !clang_isConstQualifiedType(target) && target.kind != CXType_FunctionProto &&
           target.kind != CXType_FunctionNoProto;
}

static bool derives_place(const Node *node)
{
    return node->implicit || node->kind == CXCursor_MemberRefExpr || node->kind == CXCursor_ArraySubscriptExpr ||
           node->unary == CXUnaryOperator_Deref || node->unary == CXUnaryOperator_AddrOf ||
           node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub;
}

/* Whether this use may change the variable, or what it points to. */
static bool may_write(const Node *node)
{
    for (;; node = node->parent) {
        const Node *user = node->parent;
        if (user->kind == CXCursor_UnaryExpr || (user->implicit && user->sort != SORT_POINTER))
            return false;
        if (node_is_assignment(user) && node_child(user, 0) == node)
            return true;
        if (!derives_place(user))
            return node->sort != SORT_POINTER || may_write_through(node);
    }
}

static bool is_written(const Variable *variable)
{
    FOR_EACH (reference, variable->references)
        if (may_write(*reference))
            return true;
    return false;
}

bool has_initializer(CXCursor declaration)
{
    return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));
}

/* The definition, else the last declaration at file scope, else a null cursor. libclang's own search overlooks a
 * definition with no initializer. */
static CXCursor find_declaration(CursorList declarations, const Variable *variable)
{
    CXCursor found = clang_getCursorDefinition(variable->cursor);
    if (!clang_Cursor_isNull(found))
        return found;
    FOR_EACH (cursor, declarations)
        if (cursor->kind == CXCursor_VarDecl &&
            clang_equalCursors(clang_getCanonicalCursor(*cursor), variable->cursor) &&
            (clang_Cursor_isNull(found) || is_defined_elsewhere(found) || !is_defined_elsewhere(*cursor)))
            found = *cursor;
    return found;
}

bool is_defined_elsewhere(CXCursor declaration)
{
    return clang_Cursor_getStorageClass(declaration) == CX_SC_Extern && !has_initializer(declaration);
}

static enum CXChildVisitResult find_address(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    CXType type = cursor_type(cursor);
    bool names = cursor.kind == CXCursor_DeclRefExpr && !clang_isConstQualifiedType(type) &&
                 clang_getCursorReferenced(cursor).kind != CXCursor_EnumConstantDecl;
    *(bool *)found |= names || cursor.kind == CXCursor_StringLiteral || cursor.kind == CXCursor_CompoundLiteralExpr ||
                      (cursor.kind == CXCursor_DeclRefExpr && !is_number(type));
    return cursor.kind == CXCursor_UnaryExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static bool starts_with_address(CXCursor declaration)
{
    bool found = false;
    if (has_initializer(declaration))
        clang_visitChildren(declaration, find_address, &found);
    return found;
}

/* As in `if (!buffer) buffer = malloc(bytes)`. */
static bool is_allocated(const Variable *variable)
{
    FOR_EACH (reference, variable->assignments) {
        const Node *assignment = *reference;
        while (!node_is_assignment(assignment))
            assignment = assignment->parent;
        if (assignment->sort == SORT_POINTER && node_holds_kind(node_child(assignment, -1), CXCursor_CallExpr))
            return true;
    }
    return variable->sort == SORT_POINTER && variable->addresses.count > 0;
}

/* Returns NULL, or why the variable cannot be checked. */
static const char *find_problem(const Uses *uses, const Global *global)
{
    const Variable *variable = global->variable;
    if (variable->declaration)
        return "it is `static` inside a function";

    /* Another file's code may keep state of its own that goes with the variable. */
    if (clang_Cursor_isNull(global->declaration) || (is_defined_elsewhere(global->declaration) && uses->calls_out))
        return "it is not defined in this file";
    CXType type = cursor_type(global->declaration);
    if (clang_Type_getSizeOf(type) <= 0 || clang_Cursor_getStorageClass(global->declaration) == CX_SC_Register)
        return "it has no known size, or no address";
    Element element = read_element(uses->arena, uses, type_element(type), false);
    if (element.problem)
        return arena_format(uses->arena, "its type %s", element.problem);
    if (element_has_pointers(element) && starts_with_address(global->declaration))
        return "the file gives it an address";
    return element_has_pointers(element) && is_allocated(variable) ? "the function allocates its memory" : NULL;
}

typedef struct {
    Arena *arena;
    CursorList changed;
} Survey;

static enum CXChildVisitResult note_change(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Survey *survey = data;
    if (cursor.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    CXCursor target = clang_getCanonicalCursor(clang_getCursorReferenced(cursor));
    bool is_read = parent.kind == CXCursor_UnexposedExpr && type_sort(cursor_type(cursor)) != SORT_ARRAY;
    if (!is_read && target.kind == CXCursor_VarDecl && clang_getCursorLinkage(target) == CXLinkage_Internal &&
        !cursors_contain(survey->changed, target))
        PUSH(survey->arena, survey->changed, target);
    return CXChildVisit_Continue;
}

/* The `static` variables that the rest of the file, such as `main`, may change. */
static CursorList changed_elsewhere(Arena *arena, const Syntax *syntax, CursorList declarations)
{
    Survey survey = {.arena = arena};
    FOR_EACH (declaration, declarations) {
        bool is_skipped = cursor_is_in_system_header(*declaration);
        FOR_EACH (function, syntax->functions)
            is_skipped |= clang_equalCursors((*function)->cursor, *declaration) != 0;
        if (!is_skipped)
            clang_visitChildren(*declaration, note_change, &survey);
    }
    return survey.changed;
}

/* The compiler may fold the value of such a variable into the code, and would stop if its address were exported. */
static bool is_constant(const Global *global, CursorList changed)
{
    CXType type = cursor_type(global->declaration);
    bool has_value = is_number(type) || has_initializer(global->declaration);
    return clang_isConstQualifiedType(type) ||
           (!global->written && clang_getCursorLinkage(global->declaration) == CXLinkage_Internal && has_value &&
            !cursors_contain(changed, global->variable->cursor));
}

static void leave_unchecked(Arena *arena, Program *program, const Global *global, const char *reason)
{
    const char *message =
        arena_format(arena, "what the function writes to `%s` is not checked, nor undone between calls: %s",
                     global->variable->name, reason);
    if (global->written)
        PUSH(arena, program->unchecked, message);
}

/* After `if (!ready) fill(table), ready = 1;`, resetting only `table` makes a state that the program never has.
 * Pointers stay, since nothing else would give them memory. */
static GlobalList without_dependents(const Uses *uses, Program *program, GlobalList globals, const Variable *flag)
{
    Arena *arena = uses->arena;
    GlobalList kept = {0};
    FOR_EACH (global, globals) {
        Element element = read_element(arena, uses, type_element(cursor_type(global->declaration)), false);
        if (global->written && !element_has_pointers(element))
            leave_unchecked(arena, program, global,
                            arena_format(arena, "it may have to stay in step with `%s`", flag->name));
        else
            PUSH(arena, kept, *global);
    }
    return kept;
}

GlobalList find_globals(const Unit *unit, const Syntax *syntax, const Uses *uses, Program *program)
{
    Arena *arena = unit->arena;
    CursorList declarations = cursor_children(arena, clang_getTranslationUnitCursor(unit->translation));
    CursorList changed = syntax->statics.count > 0 ? changed_elsewhere(arena, syntax, declarations) : (CursorList){0};
    GlobalList globals = {0};
    const Variable *flag = NULL;
    FOR_EACH (item, syntax->statics) {
        const Variable *variable = *item;
        if (variable->references.count == 0 || cursor_is_in_system_header(variable->cursor))
            continue;
        Global global = {variable, find_declaration(declarations, variable), is_written(variable)};
        const char *reason = find_problem(uses, &global);
        if (!reason && is_constant(&global, changed))
            continue;
        if (!reason && globals.count == MAX_GLOBALS)
            reason = arena_format(arena, "the function uses more than %d globals", MAX_GLOBALS);
        if (!reason) {
            PUSH(arena, globals, global);
            continue;
        }
        leave_unchecked(arena, program, &global, reason);
        if (variable->assignments.count > 0)
            flag = variable;
    }
    return flag ? without_dependents(uses, program, globals, flag) : globals;
}
