/* Climbs from a name to what uses it. An expression on the way is either a place within the object, or an address in
 * it. Whatever is not understood may do anything. */
#include "ast/import/mentions.h"

enum { ANYTHING = MENTION_USES | MENTION_WRITES | MENTION_LENDS | MENTION_IDENTIFIES };

typedef struct {
    const MentionContext *context;
    const Variable *object;      /* NULL for a function */
    LIST(const void *) followed; /* variables and functions */
} Trace;

static unsigned place_effects(Trace *trace, const Node *place);
static unsigned address_effects(Trace *trace, const Node *address);

static bool is_first_visit(Trace *trace, const void *holder)
{
    FOR_EACH (followed, trace->followed)
        if (*followed == holder)
            return false;
    PUSH(trace->context->unit->arena, trace->followed, holder);
    return true;
}

static bool is_pointer(const Node *node)
{
    return node->sort == SORT_POINTER || node->type.kind == CXType_Pointer;
}

static unsigned lent(const Node *address)
{
    return MENTION_USES | MENTION_LENDS | (clang_isConstQualifiedType(type_target(address->type)) ? 0 : MENTION_WRITES);
}

static unsigned lost(const Node *address)
{
    return lent(address) | MENTION_IDENTIFIES;
}

/* `address` is copied to `holder`, which is NULL if it is no plain variable. */
static unsigned copy_effects(Trace *trace, const Node *address, const Variable *holder)
{
    if (!holder || holder->is_static || holder->sort != SORT_POINTER)
        return lost(address);
    unsigned effects = MENTION_USES;
    if (is_first_visit(trace, holder))
        FOR_EACH (reference, holder->references) {
            const Node *user = (*reference)->parent;
            if (user->implicit || node_is_assignment(user))
                effects |= address_effects(trace, user);
            else if (user->kind != CXCursor_UnaryExpr)
                effects |= lost(address);
        }
    return effects;
}

static unsigned argument_effects(Trace *trace, const Node *address)
{
    const Node *call = address->parent;
    int position = 0;
    while (node_child(call, position) != address)
        position++;
    if (position == 0)
        return MENTION_USES;
    const Function *callee = call->callee;
    if (callee && position <= callee->parameters.count && !cursor_is_in_system_header(callee->cursor))
        return copy_effects(trace, address, callee->parameters.items[position - 1]->variable);
    CXCursor target = call_target(call);
    if (!trace->object && (clang_Cursor_isNull(target) || !c_library_has(trace->context->library, target)))
        return lost(address);
    return lent(address);
}

static unsigned result_effects(Trace *trace, const Node *address)
{
    const Function *function = address->function;
    if (!function || clang_equalCursors(function->cursor, trace->context->unit->function))
        return lost(address);
    unsigned effects = lent(address); /* it may also be called through a pointer */
    if (is_first_visit(trace, function))
        FOR_EACH (call, trace->context->calls)
            if ((*call)->callee == function)
                effects |= address_effects(trace, *call);
    return effects;
}

/* Whether the pointer can only lead into the object, as in `for (p = table; p < table + 4; p++)`. */
static bool stays_within(const Trace *trace, const Node *pointer, bool may_be_held)
{
    pointer = node_without_casts(pointer);
    if (pointer->binary == CXBinaryOperator_Add || pointer->binary == CXBinaryOperator_Sub)
        return is_pointer(pointer) && stays_within(trace, node_child(pointer, 0), may_be_held);
    const Variable *variable = pointer->variable;
    if (!variable || variable == trace->object)
        return variable && variable->sort == SORT_ARRAY;
    if (!may_be_held || variable->is_static || variable->sort != SORT_POINTER ||
        variable->cursor.kind != CXCursor_VarDecl || variable->addresses.count > 0)
        return false;
    FOR_EACH (assigned, variable->assignments) {
        const Node *assignment = (*assigned)->parent;
        if (assignment->binary == CXBinaryOperator_Assign && !stays_within(trace, node_child(assignment, 1), false))
            return false;
    }
    const Node *first = node_initializer(variable->declaration);
    return !first || stays_within(trace, first, false);
}

static unsigned operand_effects(Trace *trace, const Node *address)
{
    const Node *user = address->parent;
    bool is_left = node_child(user, 0) == address;
    switch (user->binary) {
    case CXBinaryOperator_Assign:
        return copy_effects(trace, address, node_child(user, 0)->variable) | address_effects(trace, user);
    case CXBinaryOperator_Comma:
        return is_left ? MENTION_USES : address_effects(trace, user);
    case CXBinaryOperator_LAnd:
    case CXBinaryOperator_LOr:
        return MENTION_USES;
    default:
        if (is_pointer(user))
            return address_effects(trace, user);
        bool is_with_null = node_without_casts(node_child(user, is_left))->kind == CXCursor_IntegerLiteral;
        bool is_inward =
            stays_within(trace, node_child(user, 0), true) && stays_within(trace, node_child(user, 1), true);
        return is_with_null || is_inward ? MENTION_USES : MENTION_USES | MENTION_IDENTIFIES;
    }
}

static unsigned address_effects(Trace *trace, const Node *address)
{
    const Node *user = address->parent;
    if (user->implicit || user->kind == CXCursor_CStyleCastExpr) {
        if (is_pointer(user))
            return address_effects(trace, user);
        return user->type.kind == CXType_Void || user->type.kind == CXType_Bool ? MENTION_USES : ANYTHING;
    }
    if (user->kind == CXCursor_ArraySubscriptExpr || user->kind == CXCursor_MemberRefExpr ||
        user->unary == CXUnaryOperator_Deref)
        return place_effects(trace, user);
    if (user->kind == CXCursor_BinaryOperator)
        return operand_effects(trace, address);
    if (user->kind == CXCursor_ConditionalOperator)
        return node_child(user, 0) == address ? MENTION_USES : address_effects(trace, user);
    if (user->kind == CXCursor_CallExpr)
        return argument_effects(trace, address);
    if (user->kind == CXCursor_VarDecl)
        return copy_effects(trace, address, user->variable);
    if (user->kind == CXCursor_ReturnStmt)
        return result_effects(trace, address);
    bool is_dropped = user->unary == CXUnaryOperator_LNot || user->kind == CXCursor_UnaryExpr ||
                      user->kind == CXCursor_IfStmt || node_is_loop(user) || node_is_case(user) ||
                      (user->kind == CXCursor_CompoundStmt && user->parent->kind != CXCursor_StmtExpr);
    return is_dropped ? MENTION_USES : lost(address);
}

static bool decays(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray || type.kind == CXType_FunctionProto ||
           type.kind == CXType_FunctionNoProto;
}

static unsigned place_effects(Trace *trace, const Node *place)
{
    const Node *user = place->parent;
    if (user->kind == CXCursor_UnaryExpr || (clang_isDeclaration(user->kind) && node_initializer(user) != place))
        return type_has_variable_size(place->type) ? MENTION_USES : 0;
    if (user->implicit)
        return decays(place->type) ? address_effects(trace, user) : MENTION_USES;
    if (user->kind == CXCursor_MemberRefExpr)
        return place_effects(trace, user);
    if (user->unary == CXUnaryOperator_AddrOf)
        return address_effects(trace, user);
    return node_is_assignment(user) && node_child(user, 0) == place ? MENTION_USES | MENTION_WRITES : ANYTHING;
}

unsigned mention_effects(const MentionContext *context, const Node *mention)
{
    Trace trace = {.context = context, .object = mention->variable};
    return place_effects(&trace, mention);
}

static void find_calls(MentionContext *context, const Node *node)
{
    if (node->callee)
        PUSH(context->unit->arena, context->calls, node);
    FOR_EACH (child, node->children)
        find_calls(context, *child);
}

MentionContext mention_context(const Unit *unit, CLibrary *library, NodeList declarations)
{
    MentionContext context = {.unit = unit, .library = library};
    FOR_EACH (declaration, declarations)
        find_calls(&context, *declaration);
    return context;
}
