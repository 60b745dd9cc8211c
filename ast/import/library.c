/* Maps calls of <math.h> and its like to operators. The name alone is not enough: the file may have its own `exp`. */
#include "ast/import/lower.h"

#include <limits.h>
#include <math.h>
#include <string.h>

const char *library_name(Lowering *lowering, const Node *call)
{
    static const char builtin[] = "__builtin_";
    CXCursor target = call->kind == CXCursor_CallExpr ? call_target(call) : clang_getNullCursor();
    if (clang_Cursor_isNull(target) || clang_getCursorLinkage(target) != CXLinkage_External ||
        (call->callee && !cursor_is_in_system_header(call->callee->cursor)))
        return "";
    const char *name = cursor_name(lowering->arena, target);
    return strncmp(name, builtin, strlen(builtin)) == 0 ? name + strlen(builtin) : name;
}

bool is_hint(Lowering *lowering, const Node *call, const char *name)
{
    if (call->kind != CXCursor_CallExpr || strcmp(cursor_name(lowering->arena, call_target(call)), name) != 0)
        return false;
    for (int i = 2; i < call->children.count; i++)
        if (node_has_effects(node_child(call, i)))
            return false;
    return call->children.count > 1;
}

static bool is_one_of(const char *name, const char *names)
{
    return *name && find_word(names, name);
}

static bool takes_only(const Node *call, Scalar scalar, int count)
{
    for (int i = 1; i < call->children.count; i++)
        if (node_child(call, i)->sort != SORT_NUMBER || node_child(call, i)->scalar != scalar)
            return false;
    return call->children.count == count + 1;
}

static const Expr *lower_operator(Lowering *lowering, const Node *call, const char *name)
{
    size_t length = strlen(name);
    if (call->scalar == TYPE_F32 && name[length - 1] != 'f')
        return NULL;
    Operator op;
    const char *stem = arena_string(lowering->arena, name, length - (call->scalar == TYPE_F32));
    if (!scalar_is_float(call->scalar) || !operator_find_math(strcmp(stem, "nearbyint") == 0 ? "rint" : stem, &op) ||
        !takes_only(call, call->scalar, operator_info(op)->arity))
        return NULL;
    ExprList operands = {0};
    for (int i = 1; i < call->children.count; i++) {
        int since = lowering->statements.count;
        const Expr *operand = lower_value(lowering, node_child(call, i));
        FOR_EACH (earlier, operands)
            require_unchanged(lowering, call, *earlier, since);
        PUSH(lowering->arena, operands, operand);
    }
    /* Compilers square like this too. */
    if (op == OP_POW && operands.count == 2 && operands.items[1]->kind == EXPR_CONSTANT &&
        operands.items[1]->real == 2) {
        const Expr *base = shareable(lowering, call, operands.items[0]);
        return combine(lowering, OP_MULTIPLY, base, base);
    }
    return expr_operation(lowering->arena, op, scalar_type(call->scalar), operands.count, operands.items);
}

static const Expr *lower_classification(Lowering *lowering, const Node *call, const char *name)
{
    Arena *arena = lowering->arena;
    const Expr *x = lower_value(lowering, node_child(call, 1));
    const Expr *infinity = expr_real(arena, x->type.scalar, INFINITY);
    if (strcmp(name, "isfinite") == 0)
        return convert(lowering, call->scalar, combine(lowering, OP_LESS, expr_unary(arena, OP_FABS, x), infinity));
    x = shareable(lowering, call, x);
    if (strcmp(name, "isnan") == 0)
        return convert(lowering, call->scalar, combine(lowering, OP_NOT_EQUAL, x, x));
    const Expr *above = combine(lowering, OP_EQUAL, x, infinity);
    const Expr *below = combine(lowering, OP_EQUAL, x, expr_real(arena, x->type.scalar, -INFINITY));
    return combine(lowering, OP_SUBTRACT, convert(lowering, call->scalar, above),
                   convert(lowering, call->scalar, below));
}

/* Adds neighbouring counts of ever more bits, which every device can do in lanes. */
static const Expr *lower_bit_count(Lowering *lowering, const Node *call)
{
    Arena *arena = lowering->arena;
    const Expr *counts = lower_value(lowering, node_child(call, 1));
    Scalar scalar = counts->type.scalar;
    for (int bits = 1; bits < CHAR_BIT; bits *= 2) {
        const Expr *fields = expr_integer(arena, scalar, (long)(~0UL / ((1UL << bits) + 1)));
        counts = shareable(lowering, call, counts);
        const Expr *upper = combine(lowering, OP_SHIFT_RIGHT, counts, expr_integer(arena, scalar, bits));
        counts = combine(lowering, OP_ADD, combine(lowering, OP_BIT_AND, counts, fields),
                         combine(lowering, OP_BIT_AND, upper, fields));
    }
    const Expr *sums = combine(lowering, OP_MULTIPLY, counts, expr_integer(arena, scalar, (long)(~0UL / UCHAR_MAX)));
    return convert(lowering, call->scalar,
                   combine(lowering, OP_SHIFT_RIGHT, sums,
                           expr_integer(arena, scalar, (long)CHAR_BIT * (scalar_bytes(scalar) - 1))));
}

const Expr *lower_math(Lowering *lowering, const Node *call)
{
    const char *name = library_name(lowering, call);
    if (!*name || call->sort != SORT_NUMBER)
        return NULL;
    if (is_one_of(name, "inf inff huge_val huge_valf nan nanf"))
        return lower_constant(lowering, call);
    if (is_one_of(name, "isnan isfinite isinf_sign") &&
        (takes_only(call, TYPE_F32, 1) || takes_only(call, TYPE_F64, 1)))
        return lower_classification(lowering, call, name);
    if (is_one_of(name, "abs labs llabs") && scalar_is_signed(call->scalar) && takes_only(call, call->scalar, 1)) {
        const Expr *x = shareable(lowering, call, lower_value(lowering, node_child(call, 1)));
        const Expr *is_negative = combine(lowering, OP_LESS, x, expr_integer(lowering->arena, call->scalar, 0));
        return expr_select(lowering->arena, is_negative, expr_unary(lowering->arena, OP_NEGATE, x), x);
    }
    if (is_one_of(name, "popcount popcountl popcountll") &&
        (takes_only(call, TYPE_U32, 1) || takes_only(call, TYPE_U64, 1)))
        return lower_bit_count(lowering, call);
    if (is_hint(lowering, call, "__builtin_expect"))
        return lower_value(lowering, node_child(call, 1));
    if (is_one_of(name, "lrint llrint lround llround lrintf llrintf lroundf llroundf") && call->scalar == TYPE_I64 &&
        takes_only(call, name[strlen(name) - 1] == 'f' ? TYPE_F32 : TYPE_F64, 1))
        return convert(lowering, TYPE_I64,
                       expr_unary(lowering->arena, strstr(name, "rint") ? OP_RINT : OP_ROUND,
                                  lower_value(lowering, node_child(call, 1))));
    return lower_operator(lowering, call, name);
}
