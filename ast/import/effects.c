/* Lowers assignments, and expressions whose value is not used. C leaves it undefined to change a variable that the same
 * expression also uses with no order between the two, so a change may be emitted ahead of the rest. */
#include "ast/import/rotation.h"

static Scalar promoted(Scalar scalar)
{
    return scalar < TYPE_I32 ? TYPE_I32 : scalar;
}

/* C's usual arithmetic conversions: on LP64 they follow the order of the enumeration. */
static Scalar common_scalar(Scalar a, Scalar b)
{
    return promoted(a > b ? a : b);
}

static bool is_postfix(const Node *node)
{
    return node->unary == CXUnaryOperator_PostInc || node->unary == CXUnaryOperator_PostDec;
}

/* The operator and the right side of a compound assignment, ++ or --. */
static const Expr *lower_update(Lowering *lowering, const Node *node, Operator *op)
{
    if (find_operator(node->binary, op))
        return lower_value(lowering, node_child(node, 1));
    *op = node->unary == CXUnaryOperator_PostInc || node->unary == CXUnaryOperator_PreInc ? OP_ADD : OP_SUBTRACT;
    return expr_integer(lowering->arena, TYPE_I32, 1);
}

const Expr *lower_number_assignment(Lowering *lowering, const Node *node, bool is_used)
{
    const Node *target = node_child(node, 0);
    if (target->sort != SORT_NUMBER) {
        reject(lowering, node, "the type `%s` is not modelled", type_text(lowering, target));
        return lower_opaque(lowering, node);
    }

    Operator op = OP_COUNT;
    bool is_plain = node->binary == CXBinaryOperator_Assign;
    const Expr *value = is_plain ? lower_value(lowering, node_child(node, 1)) : lower_update(lowering, node, &op);
    Address place = lower_place(lowering, target);
    const Expr *result = NULL;
    if (!is_plain) {
        const Expr *old = load(lowering, target, place, target->scalar);
        bool shifts = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
        Scalar scalar = shifts ? promoted(target->scalar) : common_scalar(target->scalar, value->type.scalar);
        if (is_used && is_postfix(node))
            result = snapshot(lowering, node, "previous", old);
        value = combine(lowering, op, convert(lowering, scalar, old), convert(lowering, scalar, value));
        value = convert_to_type(lowering, target->type, value);
    }

    /* Reading an element back could find that the store has changed its own subscript. */
    if (is_used && !result && (!place.object || !place.object->split))
        result = value = snapshot(lowering, node, "assigned", value);
    store(lowering, node, place, convert(lowering, target->scalar, value));
    return result ? result : load(lowering, target, place, target->scalar);
}

Address lower_pointer_assignment(Lowering *lowering, const Node *node, bool is_used)
{
    const Node *target = node_child(node, 0);
    if (assign_lasting_pointer(lowering, node))
        return is_used ? lower_pointer(lowering, target) : start_of(lowering, NULL);
    if (!target->variable || target->sort != SORT_POINTER) {
        reject(lowering, node, "a pointer is stored in memory");
        discard(lowering, node, lower_opaque(lowering, node));
        return start_of(lowering, NULL);
    }

    Meaning *pointer = meaning_of(lowering, target);
    if (rotate_pointer(lowering, node))
        return pointer->address;
    if (node->binary == CXBinaryOperator_Assign) {
        Object *scratch = lower_allocation(lowering, target->variable, node_child(node, 1));
        assign_pointer(lowering, node, pointer,
                       scratch ? start_of(lowering, scratch) : lower_pointer(lowering, node_child(node, 1)));
        return pointer->address;
    }

    Operator op;
    const Expr *count = convert(lowering, TYPE_I64, lower_update(lowering, node, &op));
    if (op == OP_SUBTRACT)
        count = combine(lowering, OP_SUBTRACT, expr_index(lowering->arena, 0), count);
    Address old = lower_pointer(lowering, target), result = old;
    if (is_used && is_postfix(node))
        result.offset = snapshot(lowering, node, "previous", old.offset);
    assign_pointer(lowering, node, pointer, advance(lowering, node, pointee_of(target), old, count));
    return result;
}

void copy_members(Lowering *lowering, const Node *node, CXType type, Address to, const Address *from)
{
    Layout layout = type_layout(lowering->arena, type);
    if (!layout.complete) {
        reject(lowering, node, "a struct that holds more than a few numbers is copied");
        escape(lowering, node, to);
        escape(lowering, node, from ? *from : to);
        return;
    }
    Address source = from ? *from : to;
    if (layout.members.count > 1) {
        /* One member's store may change what the offsets are computed from. */
        to = hold_row(lowering, node, to);
        source = from ? hold_row(lowering, node, source) : to;
        to.offset = snapshot(lowering, node, "to", to.offset);
        source.offset = from ? snapshot(lowering, node, "from", source.offset) : to.offset;
    }
    FOR_EACH (member, layout.members) {
        Scalar scalar = member->field.scalar;
        long offset = (long)member->field.offset, bytes = scalar_bytes(scalar);
        const Expr *value = convert(lowering, scalar, expr_index(lowering->arena, 0));
        if (from)
            value = load(lowering, node, field_address(lowering, source, layout.grain, offset, bytes), scalar);
        store(lowering, node, field_address(lowering, to, layout.grain, offset, bytes), value);
    }
}

Address lower_struct_assignment(Lowering *lowering, const Node *node)
{
    Address from = lower_place(lowering, node_child(node, 1)), to = lower_place(lowering, node_child(node, 0));
    if (clang_isExpression(node->parent->kind)) { /* the value is read again, after the store */
        from = hold_row(lowering, node, from);
        from.offset = snapshot(lowering, node, "from", from.offset);
    }
    copy_members(lowering, node, node->type, to, &from);
    return from;
}

/* `a && b`, `a || b` and `a ? b : c` are an `if` where their value is not used. */
static void lower_choice(Lowering *lowering, const Node *node)
{
    const Expr *condition = lower_condition(lowering, node_child(node, 0));
    const Node *arms[] = {node_child(node, 1), node->children.count > 2 ? node_child(node, 2) : NULL};
    if (node->binary == CXBinaryOperator_LOr)
        condition = negation_of(lowering, condition);
    StmtList then = lower_branch(lowering, expr_is_integer(condition, 0) ? NULL : arms[0]);
    emit_if(lowering, node, condition, then, lower_branch(lowering, expr_is_integer(condition, 1) ? NULL : arms[1]));
}

static void lower_unused(Lowering *lowering, const Node *node)
{
    bool is_cast = node->implicit || node->kind == CXCursor_CStyleCastExpr;
    if (node->binary == CXBinaryOperator_Comma) {
        lower_effects(lowering, node_child(node, 0));
        lower_effects(lowering, node_child(node, 1));
    } else if (node->kind == CXCursor_ConditionalOperator || node->binary == CXBinaryOperator_LAnd ||
               node->binary == CXBinaryOperator_LOr) {
        lower_choice(lowering, node);
    } else if (is_cast && node->sort == SORT_VOID) {
        lower_effects(lowering, node_child(node, -1));
    } else if (node->kind == CXCursor_CallExpr || node->kind == CXCursor_StmtExpr) {
        if (node->kind == CXCursor_StmtExpr || !lower_memory_call(lowering, node))
            discard(lowering, node, lower_call(lowering, node).number);
    } else if (node->sort == SORT_NUMBER && node_is_assignment(node)) {
        const Expr *value = lower_number_assignment(lowering, node, false);
        if (node_child(node, 0)->sort != SORT_NUMBER)
            discard(lowering, node, value);
    } else if (node->sort == SORT_POINTER && node_is_assignment(node)) {
        lower_pointer_assignment(lowering, node, false);
    } else if (node->sort == SORT_NUMBER) {
        discard(lowering, node, lower_value(lowering, node));
    } else if (node->sort == SORT_POINTER) {
        discard(lowering, node, lower_pointer(lowering, node).offset);
    } else if (node->sort == SORT_STRUCT && node_is_assignment(node)) {
        lower_struct_assignment(lowering, node);
    } else if (node->sort == SORT_STRUCT || node->sort == SORT_ARRAY) {
        escape(lowering, node, lower_place(lowering, node));
    } else {
        discard(lowering, node, lower_opaque(lowering, node));
    }
}

void lower_effects(Lowering *lowering, const Node *node)
{
    if (!descend(lowering, node))
        return;
    lower_unused(lowering, node);
    ascend(lowering);
}
