/* Liveness and scope, from the order of nodes. Any label makes every order possible. */
#include "ast/import/flow.h"

#include <string.h>

bool run_contains(Run run, const Node *node)
{
    return run.first->order <= node->order && node->order <= run.last->last_order;
}

bool any_inside(Run run, NodeList nodes)
{
    FOR_EACH (node, nodes)
        if (run_contains(run, *node))
            return true;
    return false;
}

bool any_after(Run run, NodeList nodes)
{
    return nodes.count > 0 && nodes.items[nodes.count - 1]->order > run.last->last_order;
}

/* The outermost node that can repeat the run while the variable lives on, or NULL. */
static const Node *repeater(Run run, const Variable *variable)
{
    if (run.first->function->has_labels)
        return run.first->function->root;
    const Node *outermost = NULL;
    for (const Node *node = run.first->parent; node; node = node->parent)
        if (node_is_loop(node) && !(variable->declaration && node_contains(loop_body(node), variable->declaration)))
            outermost = node;
    return outermost;
}

bool any_may_precede(Run run, const Variable *variable, NodeList uses, bool own_too)
{
    const Node *loop = repeater(run, variable);
    FOR_EACH (use, uses) {
        bool counts = own_too || !run_contains(run, *use);
        if ((*use)->order < run.first->order || (counts && loop && node_contains(loop, *use)))
            return true;
    }
    return false;
}

/* The reference that a `for` starts by assigning to, if that is the variable and the value does not depend on it. */
static const Node *restart_of(const Node *loop, const Variable *variable)
{
    if (loop->kind != CXCursor_ForStmt || loop->children.count != 4)
        return NULL;
    const Node *start = node_child(loop, 0);
    if (start->binary != CXBinaryOperator_Assign || node_child(start, 0)->variable != variable)
        return NULL;
    const Node *value = node_child(start, 1);
    bool can_be_entered = node_holds_kind(loop, CXCursor_CaseStmt) && !node_holds_kind(loop, CXCursor_SwitchStmt);
    return can_be_entered || any_inside((Run){value, value}, variable->references) ? NULL : node_child(start, 0);
}

/* Whether the reference can only see values that a loop beside or inside the run has assigned. */
static bool is_restarted(Run run, const Node *reference)
{
    for (const Node *node = reference; node && (node == run.first || !node_contains(node, run.first));
         node = node->parent)
        if (restart_of(node, reference->variable))
            return true;
    return false;
}

bool is_live_after(Run run, const Variable *variable)
{
    if (variable->is_static || variable->addresses.count > 0 || run.first->function->has_labels)
        return true;
    const Node *loop = repeater(run, variable);
    FOR_EACH (reference, variable->references) {
        bool may_follow = (*reference)->order > run.last->last_order || (loop && node_contains(loop, *reference));
        if (may_follow && !is_restarted(run, *reference))
            return true;
    }
    return false;
}

bool is_fixed(const Variable *variable)
{
    if (variable->is_static)
        return clang_isConstQualifiedType(variable->type);
    return variable->assignments.count == 0 && variable->addresses.count == 0;
}

/* The declaration of an ordinary identifier that the node brings into its scope, or NULL. */
static const Node *find_declaration(Arena *arena, const Node *node, const char *name)
{
    bool is_tag =
        node->kind == CXCursor_StructDecl || node->kind == CXCursor_UnionDecl || node->kind == CXCursor_EnumDecl;
    if (is_tag || node->kind == CXCursor_DeclStmt || node->kind == CXCursor_FieldDecl) {
        FOR_EACH (child, node->children) {
            const Node *found = find_declaration(arena, *child, name);
            if (found)
                return found;
        }
        return NULL;
    }
    if (!clang_isDeclaration(node->kind))
        return NULL;
    return strcmp(node->variable ? node->variable->name : cursor_name(arena, node->cursor), name) == 0 ? node : NULL;
}

bool is_visible_at(const Unit *unit, const Node *statement, const Variable *variable)
{
    for (const Node *scope = statement->parent; scope; scope = scope->parent)
        FOR_EACH (child, scope->children) {
            if ((*child)->last_order >= statement->order)
                break;
            const Node *found = find_declaration(unit->arena, *child, variable->name);
            if (found)
                return found->variable == variable;
        }
    FOR_EACH (global, unit->globals)
        if (clang_equalCursors(*global, variable->cursor))
            return true;
    return false;
}
