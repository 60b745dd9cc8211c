/* Lowers pointers and lvalues to an object and an offset. Offsets count the largest number in the type at hand, so a
 * step into a field only ever multiplies, and the offset of a number is its subscript. */
#include "ast/import/lower.h"

Address start_of(Lowering *lowering, Object *object)
{
    return (Address){.object = object, .offset = expr_index(lowering->arena, 0)};
}

static Address lose_track(Lowering *lowering, const Node *node)
{
    discard(lowering, node, lower_opaque(lowering, node));
    return start_of(lowering, NULL);
}

CXType pointee_of(const Node *pointer)
{
    return type_target(pointer->type);
}

/* How many grains a type takes; NULL where that is not known. */
static const Expr *grains_in(Lowering *lowering, CXType type, ExprList sizes)
{
    Layout layout = type_layout(lowering->arena, type);
    if (layout.grain == 0)
        return NULL;
    const Expr *grains = expr_index(lowering->arena, layout.bytes / layout.grain);
    for (int next = 0; type_sort(type) == SORT_ARRAY; type = type_target(type)) {
        if (type.kind == CXType_ConstantArray)
            grains = index_product(lowering, grains, expr_index(lowering->arena, clang_getArraySize(type)));
        else if (type.kind == CXType_VariableArray && next < sizes.count && sizes.items[next])
            grains = index_product(lowering, grains, sizes.items[next++]);
        else
            return NULL;
    }
    return type_sort(type) == SORT_OTHER ? NULL : grains;
}

Address advance(Lowering *lowering, const Node *node, CXType type, Address address, const Expr *count)
{
    const Expr *grains = grains_in(lowering, type, address.sizes);
    if (!grains) {
        reject(lowering, node, "the layout of `%s` is not modelled",
               take_string(lowering->arena, clang_getTypeSpelling(type)));
        grains = unknown(lowering, TYPE_I64, NULL);
    }
    address.offset = index_sum(lowering, address.offset, index_product(lowering, count, grains));
    address.spot = spot_advanced(address.spot, type, count);
    return address;
}

Address field_address(Lowering *lowering, Address address, long grain, long offset, long field_grain)
{
    const Expr *scaled = index_product(lowering, address.offset, expr_index(lowering->arena, grain / field_grain));
    return (Address){.object = address.object,
                     .row = address.row,
                     .spot = {address.spot.offset + offset, address.spot.stride, .in_field = true},
                     .offset = index_sum(lowering, scaled, expr_index(lowering->arena, offset / field_grain))};
}

/* `p + i`, `i + p`, `p - i` and `p[i]`. */
static Address lower_sum(Lowering *lowering, const Node *node)
{
    int side = node_child(node, 0)->sort == SORT_POINTER ? 0 : 1;
    const Node *pointer = node_child(node, side);
    if (pointer->sort != SORT_POINTER)
        return lose_track(lowering, node);
    Address address = lower_pointer(lowering, pointer);
    const Expr *count = convert(lowering, TYPE_I64, lower_value(lowering, node_child(node, 1 - side)));
    if (node->binary == CXBinaryOperator_Sub)
        count = combine(lowering, OP_SUBTRACT, expr_index(lowering->arena, 0), count);
    return advance(lowering, node, pointee_of(pointer), address, count);
}

static Address lower_member(Lowering *lowering, const Node *node)
{
    if (node->children.count == 0)
        return lose_track(lowering, node);
    const Node *base = node_child(node, 0);
    CXCursor field = clang_getCursorReferenced(node->cursor);
    CXType type = base->sort == SORT_POINTER ? pointee_of(base) : base->type;
    long grain = type_layout(lowering->arena, type).grain, field_grain = type_layout(lowering->arena, node->type).grain;
    long bits = clang_Cursor_getOffsetOfField(field);
    bool is_direct = clang_equalCursors(clang_getCursorSemanticParent(field), clang_getTypeDeclaration(type));
    if (!is_direct || field_grain == 0 || grain < field_grain || bits % (8 * field_grain) != 0 ||
        clang_Cursor_isBitField(field)) {
        reject(lowering, node, "`%s` is a bit-field, or a field of a union or of a packed or anonymous struct",
               cursor_name(lowering->arena, field));
        return lose_track(lowering, node);
    }
    Address address = base->sort == SORT_POINTER ? lower_pointer(lowering, base) : lower_place(lowering, base);
    address = field_address(lowering, address, grain, bits / 8, field_grain);
    address.spot.among_numbers = lowering->sketching && type_layout(lowering->arena, node->type).complete;
    return address;
}

static Address find_place(Lowering *lowering, const Node *node)
{
    if (node->sort == SORT_OTHER || (node->sort == SORT_POINTER && !is_stored_pointer(node)))
        return lose_track(lowering, node);
    if (node->implicit)
        return lower_place(lowering, node_child(node, 0));
    if (node->unary == CXUnaryOperator_Deref)
        return lower_pointer(lowering, node_child(node, 0));
    if (node->binary == CXBinaryOperator_Assign)
        return lower_struct_assignment(lowering, node);

    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        return node->variable ? meaning_of(lowering, node)->address : lose_track(lowering, node);
    case CXCursor_ArraySubscriptExpr:
        return lower_sum(lowering, node);
    case CXCursor_MemberRefExpr:
        return lower_member(lowering, node);
    case CXCursor_CompoundLiteralExpr:
        return lower_literal(lowering, node);
    case CXCursor_CallExpr:
        return lower_call(lowering, node).address;
    default:
        return lose_track(lowering, node);
    }
}

Address lower_place(Lowering *lowering, const Node *node)
{
    if (!descend(lowering, node))
        return start_of(lowering, NULL);
    Address address = find_place(lowering, node);
    ascend(lowering);
    return address;
}

bool is_null_pointer(const Node *node)
{
    node = node_without_casts(node);
    if (node->kind != CXCursor_IntegerLiteral)
        return node->kind == CXCursor_CXXNullPtrLiteralExpr;
    CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
    bool is_zero = result && clang_EvalResult_getAsLongLong(result) == 0;
    clang_EvalResult_dispose(result);
    return is_zero;
}

static Address decay(Lowering *lowering, const Node *array)
{
    Address address = lower_place(lowering, array);
    if (array->type.kind == CXType_VariableArray && address.sizes.count > 0) {
        address.sizes.items++;
        address.sizes.count--;
    }
    return address;
}

/* The start of memory that came as a `void *`. Each type that it is read as makes an array of its own, for the guards.
 */
static bool is_untyped(const Lowering *lowering, const Node *pointer, Address address)
{
    const Object *object = address.object;
    return !lowering->sketching && pointee_of(pointer).kind == CXType_Void && object && !object->split &&
           object->pattern.storage == STORAGE_OUTER && !object->pattern.object && !object->pattern.table &&
           !object->pattern.record_bytes && !object->pattern.always_readable && expr_is_integer(address.offset, 0);
}

static Address lower_pointer_cast(Lowering *lowering, const Node *node)
{
    /* A stop at `void *` on the way changes nothing. */
    const Node *operand = node_child(node, -1);
    bool keeps_sizes = node->implicit;
    while (operand->sort == SORT_POINTER && pointee_of(operand).kind == CXType_Void &&
           (operand->implicit || operand->kind == CXCursor_CStyleCastExpr ||
            is_hint(lowering, operand, "__builtin_assume_aligned"))) {
        operand = node_child(operand, operand->kind == CXCursor_CallExpr ? 1 : -1);
        keeps_sizes = false;
    }
    if (operand->sort != SORT_POINTER && operand->sort != SORT_ARRAY)
        return lose_track(lowering, node);
    if (!lowering->sketching && is_stored_pointer(operand) && pointee_of(operand).kind == CXType_Void)
        return load_pointer(lowering, operand, pointee_of(node));

    Address address = operand->sort == SORT_ARRAY ? decay(lowering, operand) : lower_pointer(lowering, operand);
    if (!types_match(pointee_of(node), pointee_of(operand)) &&
        !(is_untyped(lowering, operand, address) && type_sort(pointee_of(node)) == SORT_NUMBER) &&
        !keeps_element(lowering, node, operand, address)) {
        reject(lowering, node, "a pointer is converted from `%s` to `%s`", type_text(lowering, operand),
               type_text(lowering, node));
        escape(lowering, node, address);
        return start_of(lowering, NULL);
    }
    if (!keeps_sizes)
        address.sizes = (ExprList){0};
    return address;
}

static Address lower_pointer_choice(Lowering *lowering, const Node *node)
{
    const Expr *condition = lower_condition(lowering, node_child(node, 0));
    const Fork *fork = known_outcome(lowering, condition);
    if (fork)
        return lower_pointer(lowering, node_child(node, fork->holds ? 1 : 2));
    StmtList outer = block_begin(lowering);
    Address then = lower_pointer(lowering, node_child(node, 1));
    Address otherwise = lower_pointer(lowering, node_child(node, 2));
    StmtList effects = block_end(lowering, outer);
    emit_all(lowering, effects);
    if (effects.count > 0 || then.object != otherwise.object || !same_row(then, otherwise))
        reject(lowering, node, "a condition chooses between pointers");

    Address chosen = then;
    chosen.may_be_null |= otherwise.may_be_null;
    if (!expr_equal(then.offset, otherwise.offset) || lowering->sketching)
        chosen.offset = expr_select(lowering->arena, condition, then.offset, otherwise.offset);
    if (then.object != otherwise.object && lowering->sketching) {
        chosen.object = object_new(lowering, "chosen", STORAGE_OUTER);
        chosen.object->uncertain = chosen.object->passing = true;
        add_candidates(lowering, chosen.object, then);
        add_candidates(lowering, chosen.object, otherwise);
    }
    return chosen;
}

static Address read_pointer(Lowering *lowering, const Node *reference)
{
    Address address = meaning_of(lowering, reference)->address;
    if (!address.object)
        reject(lowering, reference, "it is not known which array `%s` points into", reference->variable->name);
    return address;
}

static Address find_pointer(Lowering *lowering, const Node *node)
{
    if (node->sort != SORT_POINTER)
        return lose_track(lowering, node);
    if (node->implicit || node->kind == CXCursor_CStyleCastExpr)
        return lower_pointer_cast(lowering, node);
    if (node->kind == CXCursor_DeclRefExpr && node->variable)
        return read_pointer(lowering, node);
    if (node_is_assignment(node))
        return lower_pointer_assignment(lowering, node, true);
    if (node->unary == CXUnaryOperator_AddrOf)
        return lower_place(lowering, node_child(node, 0));
    if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub)
        return lower_sum(lowering, node);
    if (node->binary == CXBinaryOperator_Comma) {
        lower_effects(lowering, node_child(node, 0));
        return lower_pointer(lowering, node_child(node, 1));
    }
    if (node->kind == CXCursor_ConditionalOperator)
        return lower_pointer_choice(lowering, node);
    if (node->kind == CXCursor_CallExpr)
        return lower_call(lowering, node).address;
    if (is_stored_pointer(node))
        return lowering->sketching ? member_pointer(lowering, node) : load_pointer(lowering, node, pointee_of(node));
    return lose_track(lowering, node);
}

Address lower_pointer(Lowering *lowering, const Node *node)
{
    if (!descend(lowering, node))
        return start_of(lowering, NULL);
    Address address = find_pointer(lowering, node);
    ascend(lowering);
    return address;
}

/* Without the conversions to `void *` and to const that a comparison adds. */
static const Node *compared_pointer(const Node *node)
{
    while (node->implicit && node_child(node, 0)->sort == SORT_POINTER)
        node = node_child(node, 0);
    return node;
}

const Expr *lower_null_test(Lowering *lowering, const Node *pointer)
{
    Arena *arena = lowering->arena;
    pointer = compared_pointer(pointer);
    if (is_null_pointer(pointer))
        return expr_integer(arena, TYPE_BOOL, 0);
    Address address = lower_pointer(lowering, pointer);
    Object *object = address.object;
    Layout layout = pointer->sort == SORT_POINTER ? type_layout(arena, pointee_of(pointer)) : (Layout){0};
    const Expr *start = row_start(lowering, address);
    if (start && !address.may_be_null)
        return truth_of(lowering, start);
    if (!object || object->uncertain || layout.grain == 0 || address.may_be_null) {
        reject(lowering, pointer, "a pointer that may be unset, or is not modelled, is tested");
        return truth_of(lowering, unknown(lowering, TYPE_I32, address.offset));
    }
    if (object->split || object->pattern.storage != STORAGE_OUTER)
        return expr_integer(arena, TYPE_BOOL, 1);
    const Symbol *array = layout.members.count > 0
                              ? object_array(lowering, object, layout.members.items[0].field.scalar)
                              : object_pointers(lowering, object);
    return truth_of(lowering, expr_address(arena, array));
}

const Expr *lower_pointer_pair(Lowering *lowering, const Node *node, Operator op)
{
    const Node *left = compared_pointer(node_child(node, 0)), *right = compared_pointer(node_child(node, 1));
    if ((op == OP_EQUAL || op == OP_NOT_EQUAL) && (is_null_pointer(left) || is_null_pointer(right))) {
        const Expr *is_set = lower_null_test(lowering, is_null_pointer(left) ? right : left);
        return op == OP_EQUAL ? negation_of(lowering, is_set) : is_set;
    }

    Address a = lower_pointer(lowering, left), b = lower_pointer(lowering, right);
    const Expr *result = combine(lowering, op, a.offset, b.offset);
    const Expr *grains = a.object && b.object ? grains_in(lowering, pointee_of(left), a.sizes) : NULL;
    if (!grains || a.object != b.object || !same_row(a, b) || a.may_be_null || b.may_be_null ||
        !types_match(pointee_of(left), pointee_of(right))) {
        bool share_array = grains && lowering->sketching && sole_target(a.object) == sole_target(b.object);
        reject(lowering, node, "pointers into different arrays are compared");
        if (!share_array)
            return unknown(lowering, node->scalar, result);
    }
    return op != OP_SUBTRACT || expr_is_integer(grains, 1) ? result : combine(lowering, OP_DIVIDE, result, grains);
}
