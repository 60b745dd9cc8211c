/* Sorts the variables that outlive a call into those that can be reset and compared, and those that cannot. Code at the
 * end of the file must be able to name one, and its bytes must mean the same in every build, which addresses do not. */
#include "ast/import/globals.h"

#include "ast/import/signature.h"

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

static bool has_initializer(CXCursor declaration)
{
    return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration));
}

/* A null cursor if the file has none. libclang's own search overlooks a definition with no initializer. */
static CXCursor find_definition(CursorList declarations, const Variable *variable)
{
    CXCursor found = clang_getCursorDefinition(variable->cursor);
    for (int i = declarations.count - 1; i >= 0 && clang_Cursor_isNull(found); i--) {
        CXCursor cursor = declarations.items[i];
        if (cursor.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(cursor) != CX_SC_Extern &&
            clang_equalCursors(clang_getCanonicalCursor(cursor), variable->cursor))
            found = cursor;
    }
    return found;
}

/* Returns NULL, or why the variable cannot be checked. */
static const char *describe(Arena *arena, const Variable *variable, CXCursor definition, Global *global)
{
    if (variable->declaration)
        return "it is `static` inside a function";
    if (clang_Cursor_isNull(definition))
        return "it is not defined in this file";
    CXType type = clang_getUnqualifiedType(cursor_type(definition));
    if (type_sort(type_element(type)) == SORT_POINTER)
        return "it is a pointer, to memory of unknown length";
    long long bytes = clang_Type_getSizeOf(type);
    if (bytes <= 0 || clang_Cursor_getStorageClass(definition) == CX_SC_Register ||
        !read_element(arena, type, &global->array))
        return "its type is not a number, or an array or a small struct of numbers";
    global->elements = (size_t)bytes / global->array.element_bytes;
    global->subscripted = type_sort(type) == SORT_ARRAY;
    return NULL;
}

/* The compiler may fold the value of such a variable into the code, and would stop if its address were exported. */
static bool is_constant(const Global *global, CXCursor definition)
{
    return clang_isConstQualifiedType(cursor_type(definition)) ||
           (!global->written && clang_getCursorLinkage(definition) == CXLinkage_Internal &&
            (!global->subscripted || has_initializer(definition)));
}

static void leave_unchecked(Arena *arena, Program *program, const Global *global, const char *reason)
{
    const char *message =
        arena_format(arena, "what the function writes to `%s` is not checked, nor undone between calls: %s",
                     global->array.name, reason);
    if (global->written)
        PUSH(arena, program->unchecked, message);
}

void read_globals(const Unit *unit, const Syntax *syntax, Program *program)
{
    Arena *arena = unit->arena;
    CursorList declarations = cursor_children(arena, clang_getTranslationUnitCursor(unit->translation));
    const Variable *flag = NULL;
    FOR_EACH (item, syntax->statics) {
        const Variable *variable = *item;
        if (variable->references.count == 0 || cursor_is_in_system_header(variable->cursor))
            continue;
        Global global = {.array = {.name = variable->name,
                                   .kind = PARAMETER_ARRAY,
                                   .location = unit_location(unit, clang_getCursorLocation(variable->cursor))},
                         .written = is_written(variable)};
        CXCursor definition = find_definition(declarations, variable);
        const char *reason = describe(arena, variable, definition, &global);
        if (!reason && is_constant(&global, definition))
            continue;
        if (!reason && program->globals.count == MAX_GLOBALS)
            reason = arena_format(arena, "the function uses more than %d globals", MAX_GLOBALS);
        if (!reason) {
            PUSH(arena, program->globals, global);
            continue;
        }
        leave_unchecked(arena, program, &global, reason);
        if (variable->assignments.count > 0)
            flag = variable;
    }
    if (!flag)
        return;

    /* After `if (!ready) fill(table), ready = 1;`, resetting only `table` makes a state that the program never has. */
    const char *reason = arena_format(arena, "it may have to stay in step with `%s`", flag->name);
    FOR_EACH (global, program->globals)
        leave_unchecked(arena, program, global, reason);
    program->globals.count = 0;
}
