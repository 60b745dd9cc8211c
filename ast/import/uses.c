/* These are guesses from the syntax. They only shape the arguments that whet makes up: after a wrong one the original
 * faults on them, and that is reported. */
#include "ast/import/uses.h"

#include <string.h>

bool cursors_contain(CursorList cursors, CXCursor cursor)
{
    FOR_EACH (each, cursors)
        if (clang_equalCursors(*each, cursor))
            return true;
    return false;
}

static FieldUse *find_field(const Uses *uses, CXCursor field)
{
    FOR_EACH (use, uses->fields)
        if (clang_equalCursors(use->field, field))
            return use;
    return NULL;
}

static void note_field(Uses *uses, const Node *reference)
{
    CXCursor field = clang_getCursorReferenced(reference->cursor);
    FieldUse *use = find_field(uses, field);
    if (!use) {
        PUSH(uses->arena, uses->fields, (FieldUse){.field = field});
        use = &uses->fields.items[uses->fields.count - 1];
    }
    PUSH(uses->arena, use->references, reference);
}

static void note_outside_call(Uses *uses, const Node *call)
{
    CXCursor target = call_target(call);
    bool is_system = !clang_Cursor_isNull(target) &&
                     (cursor_is_in_system_header(target) || strncmp(cursor_name(uses->arena, target), "__", 2) == 0);
    uses->calls_out |= !is_system;
    for (int i = 1; i < call->children.count && !is_system; i++) {
        CXType type = type_element(node_without_casts(node_child(call, i))->type);
        while (type.kind == CXType_Pointer)
            type = type_element(type_target(type));
        if (type.kind == CXType_Record && !cursors_contain(uses->handed, clang_getTypeDeclaration(type)))
            PUSH(uses->arena, uses->handed, clang_getTypeDeclaration(type));
    }
}

static void note_uses(Uses *uses, const Node *node)
{
    if (node->kind == CXCursor_MemberRefExpr)
        note_field(uses, node);
    else if (node->kind == CXCursor_CallExpr && !node->callee && node->children.count > 0)
        note_outside_call(uses, node);
    else if (node->type.kind == CXType_Pointer &&
             (node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref))
        PUSH(uses->arena, uses->rows, node);
    FOR_EACH (child, node->children)
        note_uses(uses, *child);
}

Uses find_uses(Arena *arena, const Syntax *syntax)
{
    Uses uses = {.arena = arena};
    FOR_EACH (function, syntax->functions)
        note_uses(&uses, (*function)->root);
    return uses;
}

NodeList field_references(const Uses *uses, CXCursor field)
{
    const FieldUse *use = find_field(uses, field);
    return use ? use->references : (NodeList){0};
}

NodeList row_references(const Uses *uses, CXType pointer)
{
    NodeList references = {0};
    FOR_EACH (row, uses->rows)
        if (types_match(type_target((*row)->type), type_target(pointer)))
            PUSH(uses->arena, references, *row);
    return references;
}

bool may_change(NodeList references)
{
    FOR_EACH (reference, references) {
        const Node *place = *reference;
        while (place->sort == SORT_ARRAY && place->parent->parent->kind == CXCursor_ArraySubscriptExpr)
            place = place->parent->parent;
        const Node *user = place->parent;
        if ((node_is_assignment(user) && node_child(user, 0) == place) || user->unary == CXUnaryOperator_AddrOf)
            return true;
    }
    return false;
}

typedef struct {
    const Uses *uses;
    LIST(NodeList) pending; /* each list of references once */
    PointerUse use;
    bool several_casts;
} Follower;

static void follow_later(Follower *follower, NodeList references)
{
    FOR_EACH (known, follower->pending)
        if (known->items == references.items)
            return;
    PUSH(follower->uses->arena, follower->pending, references);
}

static void follow_into(Follower *follower, const Node *place)
{
    if (place->variable)
        follow_later(follower, place->variable->references);
    else if (place->kind == CXCursor_MemberRefExpr)
        follow_later(follower, field_references(follower->uses, clang_getCursorReferenced(place->cursor)));
}

static void note_conversion(Follower *follower, const Node *conversion)
{
    CXType target = conversion->sort == SORT_POINTER ? type_target(conversion->type) : (CXType){.kind = CXType_Invalid};
    if (target.kind == CXType_Invalid || target.kind == CXType_Void)
        return;
    if (follower->use.cast.kind == CXType_Invalid)
        follower->use.cast = target;
    follower->several_casts |= !types_match(follower->use.cast, target);
}

static bool is_first_element(const Node *subscript)
{
    const Node *index = node_without_casts(node_child(subscript, 1));
    CXEvalResult result = index->kind == CXCursor_IntegerLiteral ? clang_Cursor_Evaluate(index->cursor) : NULL;
    bool is_zero = result && clang_EvalResult_getAsLongLong(result) == 0;
    if (result)
        clang_EvalResult_dispose(result);
    return is_zero;
}

static void follow(Follower *follower, const Node *node)
{
    const Node *user = node->parent;
    for (; user->implicit || user->kind == CXCursor_CStyleCastExpr ||
           (user->kind == CXCursor_ConditionalOperator && user->sort == SORT_POINTER);
         node = user, user = user->parent)
        note_conversion(follower, user);

    if (user->kind == CXCursor_VarDecl) {
        follow_into(follower, user);
    } else if (user->binary == CXBinaryOperator_Assign) {
        follow_into(follower, node_child(user, 0));
    } else if (user->callee) {
        for (int i = 1; i < user->children.count && i <= user->callee->parameters.count; i++)
            if (node_child(user, i) == node)
                follow_into(follower, user->callee->parameters.items[i - 1]);
    } else {
        follower->use.stepped |= (user->kind == CXCursor_ArraySubscriptExpr && !is_first_element(user)) ||
                                 node_is_assignment(user) || user->binary == CXBinaryOperator_Add ||
                                 user->binary == CXBinaryOperator_Sub;
    }
}

PointerUse pointer_use(const Uses *uses, NodeList references)
{
    Follower follower = {.uses = uses};
    follow_later(&follower, references);
    for (int i = 0; i < follower.pending.count; i++)
        FOR_EACH (reference, follower.pending.items[i])
            follow(&follower, *reference);
    if (follower.several_casts)
        follower.use.cast.kind = CXType_Invalid;
    return follower.use;
}
