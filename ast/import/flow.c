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

/* Whether a statement is `variable = ...`, or a list with commas that holds one. */
static bool overwrites(const Node *statement, const Variable *variable)
{
    if (statement->binary == CXBinaryOperator_Comma)
        return overwrites(node_child(statement, 0), variable) || overwrites(node_child(statement, 1), variable);
    return statement->binary == CXBinaryOperator_Assign && node_child(statement, 0)->variable == variable;
}

/* Whether the reference can only see values that were assigned since the run was last left. With `since_entry`, the
 * reference is in the run, and they must have been assigned there too. */
static bool is_overwritten(Run run, const Node *reference, bool since_entry)
{
    const Variable *variable = reference->variable;
    if (reference->parent->binary == CXBinaryOperator_Assign && node_child(reference->parent, 0) == reference)
        return true;
    bool is_inside = run_contains(run, reference);
    for (const Node *node = reference; node->parent && !node->has_entry; node = node->parent) {
        const Node *parent = node->parent;
        bool is_last_level = node_contains(parent, run.first) && parent != run.first;
        if (parent->kind == CXCursor_ForStmt && parent->children.count == 4 && node != node_child(parent, 0) &&
            !is_last_level && !parent->has_entry && overwrites(node_child(parent, 0), variable))
            return true;
        for (int i = parent->children.count - 1; parent->kind == CXCursor_CompoundStmt && i >= 0; i--) {
            const Node *earlier = node_child(parent, i);
            if (earlier->order >= node->order)
                continue;
            if (earlier->has_entry ||
                (is_inside ? since_entry && !run_contains(run, earlier) : node_contains(earlier, run.last)))
                return false;
            if (overwrites(earlier, variable))
                return true;
        }
        if (is_last_level)
            break;
    }
    return false;
}

/* Whether it may be read where no reference shows it, as by a cleanup attribute, or in any order. */
static bool is_untraceable(Run run, const Variable *variable)
{
    return variable->is_static || variable->addresses.count > 0 || run.first->function->has_labels ||
           (variable->declaration && variable->declaration->has_attribute);
}

bool is_live_after(Run run, const Variable *variable)
{
    if (is_untraceable(run, variable))
        return true;
    const Node *loop = repeater(run, variable);
    FOR_EACH (reference, variable->references) {
        bool may_follow = (*reference)->order > run.last->last_order || (loop && node_contains(loop, *reference));
        if (may_follow && !is_overwritten(run, *reference, false))
            return true;
    }
    return false;
}

bool is_read_on_entry(Run run, const Variable *variable)
{
    FOR_EACH (reference, variable->references)
        if (run_contains(run, *reference) && !is_overwritten(run, *reference, true))
            return true;
    return is_untraceable(run, variable);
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
    if (node_is_tag(node) || node->kind == CXCursor_DeclStmt || node->kind == CXCursor_FieldDecl) {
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
