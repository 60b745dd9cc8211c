#include "ast/evaluate.h"

#include <limits.h>

static bool compare(Operator op, Scalar scalar, long a, long b)
{
    bool less = scalar == TYPE_U64 ? (unsigned long)a < (unsigned long)b : a < b;
    switch (op) {
    case OP_LESS:
        return less;
    case OP_LESS_EQUAL:
        return less || a == b;
    case OP_GREATER:
        return !less && a != b;
    case OP_GREATER_EQUAL:
        return !less;
    default:
        return (a == b) == (op == OP_EQUAL);
    }
}

static bool divide(Operator op, Scalar scalar, long a, long b, long *value)
{
    unsigned long top = (unsigned long)a, bottom = (unsigned long)b;
    if (b == 0 || (a == LONG_MIN && b == -1))
        return false;
    if (scalar == TYPE_U64)
        *value = (long)(op == OP_DIVIDE ? top / bottom : top % bottom);
    else
        *value = op == OP_DIVIDE ? a / b : a % b;
    return true;
}

static bool shift(Operator op, Scalar scalar, long a, long b, long *value)
{
    if (b < 0 || b >= 8L * scalar_bytes(scalar))
        return false;
    if (op == OP_SHIFT_LEFT)
        *value = scalar_wrap(scalar, (long)((unsigned long)a << b));
    else
        *value = scalar == TYPE_U64 ? (long)((unsigned long)a >> b) : a >> b;
    return true;
}

/* The result may still be outside the type. */
static bool apply(Operator op, Scalar scalar, long a, long b, long *value)
{
    bool wraps = !scalar_is_signed(scalar);
    switch (op) {
    case OP_NEGATE:
        return !__builtin_sub_overflow(0, a, value) || wraps;
    case OP_ADD:
        return !__builtin_add_overflow(a, b, value) || wraps;
    case OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, value) || wraps;
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, value) || wraps;
    case OP_DIVIDE:
    case OP_REMAINDER:
        return divide(op, scalar, a, b, value);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(op, scalar, a, b, value);
    case OP_COMPLEMENT:
        *value = ~a;
        return true;
    case OP_NOT:
        *value = !a;
        return true;
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        *value = op == OP_BIT_AND ? a & b : op == OP_BIT_OR ? a | b : a ^ b;
        return true;
    case OP_MIN:
    case OP_MAX:
        *value = compare(op == OP_MIN ? OP_LESS : OP_GREATER, scalar, a, b) ? a : b;
        return true;
    default:
        *value = compare(op, scalar, a, b);
        return operator_is_comparison(op);
    }
}

static bool evaluate_operation(const Expr *expr, Lookup lookup, void *data, long *value)
{
    long a = 0, b = 0;
    Scalar scalar = expr->type.scalar;
    if (!expr->count || !evaluate(expr->operands[0], lookup, data, &a))
        return false;
    if (expr->op == OP_SELECT)
        return evaluate(expr->operands[a ? 1 : 2], lookup, data, value);
    if (expr->op == OP_AND || expr->op == OP_OR) {
        *value = a;
        return a == (expr->op == OP_OR) || evaluate(expr->operands[1], lookup, data, value);
    }
    if (expr->op == OP_CAST || expr->op == OP_EXACT_CAST) {
        *value = scalar_wrap(scalar, a);
        return true;
    }
    if (expr->count > 1 && !evaluate(expr->operands[1], lookup, data, &b))
        return false;
    long result = 0;
    if (!apply(expr->op, expr->operands[0]->type.scalar, a, b, &result))
        return false;
    *value = scalar_wrap(scalar, result);
    return *value == result || !scalar_is_signed(scalar);
}

static bool evaluate_element(const Expr *expr, Lookup lookup, void *data, long *value)
{
    long offset = 0;
    for (int k = 0; k < expr->count; k++) {
        long size = 0, subscript = 0;
        if ((k > 0 && !evaluate(expr->symbol->dimensions[k], lookup, data, &size)) ||
            !evaluate(expr->operands[k], lookup, data, &subscript) || __builtin_mul_overflow(offset, size, &offset) ||
            __builtin_add_overflow(offset, subscript, &offset))
            return false;
    }
    return lookup(expr->symbol, offset, value, data);
}

bool evaluate(const Expr *expr, Lookup lookup, void *data, long *value)
{
    if (scalar_is_float(expr->type.scalar) || expr->type.lanes > 1)
        return false;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        *value = expr->integer;
        return true;
    case EXPR_ADDRESS:
        *value = 4096;
        return lookup != NULL;
    case EXPR_OPERATION:
        return evaluate_operation(expr, lookup, data, value);
    default:
        return lookup && evaluate_element(expr, lookup, data, value);
    }
}
