/* Python's values: their truth, text and order, and the bounds on making them. */
#include "autotune/problem/python/operations.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PyValue py_fail(PyMachine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!machine->error) {
        machine->error = arena_vformat(machine->arena, format, arguments);
        machine->bytes += (long)strlen(machine->error);
    }
    va_end(arguments);
    return py_int(0);
}

PyValue py_overflow(PyMachine *machine)
{
    return py_fail(machine, "an integer does not fit in 64 bits");
}

bool py_spend(PyMachine *machine, int64_t steps)
{
    if (steps > machine->step_limit - machine->steps)
        py_fail(machine, "it takes more than %d steps", PY_MOST_STEPS);
    else
        machine->steps += steps;
    return !machine->error;
}

PyValue *py_new_items(PyMachine *machine, int64_t count)
{
    if (count > PY_MOST_ITEMS)
        py_fail(machine, "a list would have more than %d items", PY_MOST_ITEMS);
    if (!py_spend(machine, count))
        return NULL;
    machine->bytes += count * (long)sizeof(PyValue);
    return NEW_ARRAY(machine->arena, PyValue, count);
}

PyValue py_float(PyMachine *machine, double real)
{
    return isfinite(real) ? (PyValue){PY_FLOAT, .real = real} : py_fail(machine, "a number is too large for a float");
}

bool py_truth(PyValue value)
{
    return py_is_whole(value) ? value.whole != 0 : value.kind == PY_FLOAT ? value.real != 0 : value.count > 0;
}

PyValue py_item(PyValue sequence, int64_t index)
{
    if (sequence.kind != PY_RANGE)
        return sequence.items[index];
    /* The item fits, though the product may not. */
    return py_int((int64_t)((uint64_t)sequence.start + (uint64_t)index * (uint64_t)sequence.step));
}

const char *py_kind_name(PyKind kind)
{
    static const char *const names[] = {"a bool", "an int", "a float", "a string", "a list", "a tuple", "a range"};
    return names[kind];
}

/* The fewest digits that give the same value again. */
static const char *float_text(Arena *arena, double real)
{
    char text[32];
    int decimals = -1;
    do
        snprintf(text, sizeof text, "%.*e", ++decimals, real);
    while (strtod(text, NULL) != real);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        return arena_format(arena, "%s", text);
    return arena_format(arena, "%.*f", decimals > exponent ? decimals - exponent : 1, real);
}

const char *py_text(Arena *arena, PyValue value)
{
    if (value.kind == PY_BOOL)
        return value.whole ? "True" : "False";
    if (value.kind == PY_INT)
        return arena_format(arena, "%lld", (long long)value.whole);
    return value.kind == PY_FLOAT ? float_text(arena, value.real) : value.string;
}

/* A long double holds every int64_t, so an int and a float compare exactly. */
static int number_order(PyValue left, PyValue right)
{
    if (py_is_whole(left) && py_is_whole(right))
        return (left.whole > right.whole) - (left.whole < right.whole);
    long double first = left.kind == PY_FLOAT ? left.real : (long double)left.whole;
    long double second = right.kind == PY_FLOAT ? right.real : (long double)right.whole;
    return (first > second) - (first < second);
}

static bool are_equal(PyMachine *machine, PyValue left, PyValue right);

static int64_t common_length(PyMachine *machine, PyValue left, PyValue right)
{
    int64_t index = 0;
    while (index < left.count && index < right.count && py_spend(machine, 1) &&
           are_equal(machine, py_item(left, index), py_item(right, index)))
        index++;
    return index;
}

static bool are_equal(PyMachine *machine, PyValue left, PyValue right)
{
    if (py_is_number(left) && py_is_number(right))
        return !number_order(left, right);
    if (left.kind != right.kind || left.count != right.count)
        return false;
    if (left.kind == PY_STRING)
        return py_spend(machine, left.count) && !strcmp(left.string, right.string);
    return common_length(machine, left, right) == left.count;
}

static int order_of(PyMachine *machine, PyOperator relation, PyValue left, PyValue right)
{
    if (py_is_number(left) && py_is_number(right))
        return number_order(left, right);
    if (left.kind != right.kind || left.kind == PY_RANGE)
        py_fail(machine, "`%s` cannot compare %s with %s", py_operator_text(relation), py_kind_name(left.kind),
                py_kind_name(right.kind));
    if (machine->error)
        return 0;
    if (left.kind == PY_STRING)
        return py_spend(machine, left.count) ? strcmp(left.string, right.string) : 0;
    int64_t index = common_length(machine, left, right);
    if (index < left.count && index < right.count)
        return order_of(machine, relation, left.items[index], right.items[index]);
    return (left.count > right.count) - (left.count < right.count);
}

static bool range_has(PyValue range, int64_t whole)
{
    bool rises = range.step > 0;
    uint64_t start = (uint64_t)range.start, distance = rises ? (uint64_t)whole - start : start - (uint64_t)whole;
    uint64_t stride = rises ? (uint64_t)range.step : -(uint64_t)range.step;
    return (rises ? whole >= range.start : whole <= range.start) && distance % stride == 0 &&
           distance / stride < (uint64_t)range.count;
}

static bool contains(PyMachine *machine, PyValue container, PyValue item)
{
    if (container.kind == PY_STRING && item.kind == PY_STRING)
        return py_spend(machine, container.count) && strstr(container.string, item.string);
    if (container.kind == PY_RANGE && py_is_whole(item))
        return range_has(container, item.whole);
    if (!py_is_sequence(container))
        py_fail(machine, "`in` cannot look for %s in %s", py_kind_name(item.kind), py_kind_name(container.kind));
    for (int64_t index = 0; index < container.count && py_spend(machine, 1); index++)
        if (are_equal(machine, py_item(container, index), item))
            return true;
    return false;
}

bool py_compare(PyMachine *machine, PyOperator relation, PyValue left, PyValue right)
{
    if (relation == PY_EQUAL || relation == PY_UNEQUAL)
        return are_equal(machine, left, right) == (relation == PY_EQUAL);
    if (relation == PY_IN || relation == PY_NOT_IN)
        return contains(machine, right, left) == (relation == PY_IN);
    int order = order_of(machine, relation, left, right);
    return relation == PY_LESS      ? order < 0
           : relation == PY_AT_MOST ? order <= 0
           : relation == PY_GREATER ? order > 0
                                    : order >= 0;
}
