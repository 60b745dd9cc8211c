/* Python's operators. Where an integer would grow beyond 64 bits, or a float become infinite, that is an error. */
#include "autotune/problem/python/operations.h"

#include <math.h>

__extension__ typedef unsigned __int128 Wide;

static PyValue mismatch(PyMachine *machine, PyOperator operation, PyValue left, PyValue right)
{
    return py_fail(machine, "`%s` of %s and %s is not supported", py_operator_text(operation), py_kind_name(left.kind),
                   py_kind_name(right.kind));
}

static uint64_t magnitude(int64_t whole)
{
    return whole < 0 ? -(uint64_t)whole : (uint64_t)whole;
}

/* Rounded once, though the operands may have more bits than a double. */
static double true_quotient(int64_t left, int64_t right)
{
    if (!left || !((magnitude(left) | magnitude(right)) >> 53))
        return (double)left / (double)right;
    int shift = 64 + __builtin_clzll(magnitude(left));
    Wide scaled = (Wide)magnitude(left) << shift;
    double quotient = ldexp((double)(scaled / magnitude(right) | (scaled % magnitude(right) != 0)), -shift);
    return (left < 0) != (right < 0) ? -quotient : quotient;
}

static PyValue whole_power(PyMachine *machine, int64_t base, int64_t exponent)
{
    if (magnitude(base) <= 1)
        return py_int(!exponent ? 1 : exponent % 2 ? base : base * base);
    int64_t power = 1;
    for (; exponent > 0; exponent--)
        if (__builtin_mul_overflow(power, base, &power))
            return py_overflow(machine);
    return py_int(power);
}

static PyValue whole_shift(PyMachine *machine, PyOperator operation, int64_t whole, int64_t count)
{
    if (count < 0)
        return py_fail(machine, "a shift count is negative");
    if (operation == PY_SHIFT_RIGHT || !whole)
        return py_int(whole >> (count < 63 ? count : 63));
    int64_t shifted = 0;
    bool overflows = count > 63 || __builtin_mul_overflow(whole, (uint64_t)1 << count, &shifted);
    return overflows ? py_overflow(machine) : py_int(shifted);
}

static PyValue whole_division(PyMachine *machine, PyOperator operation, int64_t left, int64_t right)
{
    if (right == -1)
        return operation == PY_MODULO ? py_int(0) : py_unary(machine, PY_MINUS, py_int(left));
    int64_t rest = left % right;
    bool rounds_down = rest && (rest < 0) != (right < 0);
    return py_int(operation == PY_MODULO ? rest + (rounds_down ? right : 0) : left / right - rounds_down);
}

static PyValue whole_operation(PyMachine *machine, PyOperator operation, PyValue first, PyValue second)
{
    int64_t left = first.whole, right = second.whole, result;
    PyKind bits = first.kind == PY_BOOL && second.kind == PY_BOOL ? PY_BOOL : PY_INT;
    switch (operation) {
    case PY_ADD:
        return __builtin_add_overflow(left, right, &result) ? py_overflow(machine) : py_int(result);
    case PY_SUBTRACT:
        return __builtin_sub_overflow(left, right, &result) ? py_overflow(machine) : py_int(result);
    case PY_MULTIPLY:
        return __builtin_mul_overflow(left, right, &result) ? py_overflow(machine) : py_int(result);
    case PY_DIVIDE:
        return py_float(machine, true_quotient(left, right));
    case PY_FLOOR_DIVIDE:
    case PY_MODULO:
        return whole_division(machine, operation, left, right);
    case PY_POWER:
        return whole_power(machine, left, right);
    case PY_BIT_OR:
        return (PyValue){bits, .whole = left | right};
    case PY_BIT_XOR:
        return (PyValue){bits, .whole = left ^ right};
    case PY_BIT_AND:
        return (PyValue){bits, .whole = left & right};
    default:
        return whole_shift(machine, operation, left, right);
    }
}

/* The remainder is exact and has the divisor's sign, and the quotient is the whole number that goes with it. */
static double real_division(PyOperator operation, double left, double right)
{
    double rest = fmod(left, right);
    bool rounds_down = rest != 0 && (rest < 0) != (right < 0);
    if (operation == PY_MODULO)
        return rounds_down ? rest + right : copysign(rest, right);
    double quotient = (left - rest) / right - rounds_down, below = floor(quotient);
    return quotient == 0 ? copysign(0, left / right) : quotient - below > 0.5 ? below + 1 : below;
}

static PyValue real_operation(PyMachine *machine, PyOperator operation, double left, double right)
{
    switch (operation) {
    case PY_ADD:
        return py_float(machine, left + right);
    case PY_SUBTRACT:
        return py_float(machine, left - right);
    case PY_MULTIPLY:
        return py_float(machine, left * right);
    case PY_DIVIDE:
        return py_float(machine, left / right);
    case PY_POWER:
        if (left == 0 && right < 0)
            return py_fail(machine, "division by zero");
        if (left < 0 && right != floor(right))
            return py_fail(machine, "complex numbers are not supported");
        return py_float(machine, pow(left, right));
    default:
        return py_float(machine, real_division(operation, left, right));
    }
}

static bool has_items(PyValue value)
{
    return value.kind == PY_LIST || value.kind == PY_TUPLE;
}

static PyValue joined(PyMachine *machine, PyValue left, PyValue right)
{
    int64_t count = left.count + right.count;
    if (left.kind == PY_STRING) {
        if (!py_spend(machine, count))
            return left;
        machine->bytes += count + 1;
        return (PyValue){PY_STRING, count, .string = arena_format(machine->arena, "%s%s", left.string, right.string)};
    }
    PyValue *items = py_new_items(machine, count);
    for (int64_t index = 0; items && index < count; index++)
        items[index] = index < left.count ? left.items[index] : right.items[index - left.count];
    return items ? (PyValue){left.kind, count, .items = items} : left;
}

static PyValue repeated(PyMachine *machine, PyValue sequence, int64_t times)
{
    int64_t count = sequence.count * (times < 0 ? 0 : times > PY_MOST_ITEMS ? PY_MOST_ITEMS + 1 : times);
    PyValue *items = py_new_items(machine, count);
    for (int64_t index = 0; items && sequence.count && index < count; index++)
        items[index] = sequence.items[index % sequence.count];
    return items ? (PyValue){sequence.kind, count, .items = items} : sequence;
}

PyValue py_binary(PyMachine *machine, PyOperator operation, PyValue left, PyValue right)
{
    if (py_is_number(left) && py_is_number(right)) {
        if (operation >= PY_DIVIDE && operation <= PY_MODULO && !py_truth(right))
            return py_fail(machine, "division by zero");
        if (py_is_whole(left) && py_is_whole(right) && (operation != PY_POWER || right.whole >= 0))
            return whole_operation(machine, operation, left, right);
        if (operation >= PY_ADD)
            return real_operation(machine, operation, py_real(left), py_real(right));
    }
    if (operation == PY_ADD && left.kind == right.kind && (has_items(left) || left.kind == PY_STRING))
        return joined(machine, left, right);
    if (operation == PY_MULTIPLY && has_items(left) && py_is_whole(right))
        return repeated(machine, left, right.whole);
    if (operation == PY_MULTIPLY && py_is_whole(left) && has_items(right))
        return repeated(machine, right, left.whole);
    return mismatch(machine, operation, left, right);
}

PyValue py_unary(PyMachine *machine, PyOperator operation, PyValue operand)
{
    if (py_is_whole(operand) && operation == PY_MINUS)
        return operand.whole == INT64_MIN ? py_overflow(machine) : py_int(-operand.whole);
    if (py_is_whole(operand))
        return py_int(operation == PY_INVERT ? ~operand.whole : operand.whole);
    if (operand.kind == PY_FLOAT && operation != PY_INVERT)
        return py_float(machine, operation == PY_MINUS ? -operand.real : operand.real);
    return py_fail(machine, "`%s` of %s is not supported", py_operator_text(operation), py_kind_name(operand.kind));
}
