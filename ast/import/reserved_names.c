/* Fields, labels, and the locals of functions that are not called never meet whet's names, and may have any. */
#include "ast/import/reserved_names.h"

#include <string.h>

static const char *check_name(const Unit *unit, CXCursor cursor)
{
    const char *name = cursor_name(unit->arena, cursor);
    if (strcmp(name, "whet") != 0 && strncmp(name, "whet_", 5) != 0 && strncmp(name, "WHET_", 5) != 0)
        return NULL;
    return unit_error(
        unit, cursor,
        "rename `%s`: the name `whet`, and those that start with `whet_` or `WHET_`, are reserved for the "
        "code that whet writes",
        name);
}

static const char *check_node(const Unit *unit, const Node *node)
{
    bool is_name =
        node->kind == CXCursor_DeclRefExpr || (clang_isDeclaration(node->kind) && node->kind != CXCursor_FieldDecl);
    const char *error = is_name ? check_name(unit, node->cursor) : NULL;
    for (int i = 0; i < node->children.count && !error; i++)
        error = check_node(unit, node->children.items[i]);
    return error;
}

/* The one macro that users are meant to define is a switch for the variants. */
static const char *check_declaration(const Unit *unit, CXCursor cursor)
{
    bool is_macro = cursor.kind == CXCursor_MacroDefinition;
    if (is_macro ? !strcmp(cursor_name(unit->arena, cursor), "WHET_NO_VECTOR_LIBM") : !clang_isDeclaration(cursor.kind))
        return NULL;
    const char *error = check_name(unit, cursor);
    CursorList constants = cursor.kind == CXCursor_EnumDecl ? cursor_children(unit->arena, cursor) : (CursorList){0};
    for (int i = 0; i < constants.count && !error; i++)
        error = check_name(unit, constants.items[i]);
    return error;
}

/* As a file does that `whet emit` wrote, or that includes whet/variant.h. */
static bool holds_whets_code(const Unit *unit)
{
    FOR_EACH (cursor, unit->declarations)
        if (cursor->kind == CXCursor_MacroDefinition && !strcmp(cursor_name(unit->arena, *cursor), "WHET_CONTEXT_1"))
            return true;
    return false;
}

const char *find_reserved_name(const Unit *unit, const Syntax *syntax)
{
    bool is_whets = holds_whets_code(unit);
    const char *error = NULL;
    for (int i = 0; i < unit->declarations.count && !is_whets && !error; i++)
        error = check_declaration(unit, unit->declarations.items[i]);
    for (int i = 0; i < syntax->functions.count && !error; i++)
        error = check_node(unit, syntax->functions.items[i]->root);
    return error && is_whets
               ? arena_format(unit->arena, "%s\n    if whet wrote this function, tune its source instead", error)
               : error;
}
