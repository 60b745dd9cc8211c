/* The built-in functions. A new one is a function here, and a line in the table. */
#include "autotune/problem/python/operations.h"

#include "ast/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Returns `holds`. */
static bool accepts(PyMachine *machine, const char *function, PyValue argument, bool holds)
{
    if (!holds)
        py_fail(machine, "`%s` of %s is not supported", function, py_kind_name(argument.kind));
    return holds;
}

static PyValue call_abs(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    if (!accepts(machine, "abs", *arguments, py_is_number(*arguments)))
        return py_int(0);
    return py_unary(machine, signbit(py_real(*arguments)) ? PY_MINUS : PY_PLUS, *arguments);
}

static bool has_item_that_is(PyMachine *machine, const char *function, PyValue sequence, bool truth)
{
    accepts(machine, function, sequence, py_is_sequence(sequence));
    for (int64_t index = 0; index < sequence.count && py_spend(machine, 1); index++)
        if (py_truth(py_item(sequence, index)) == truth)
            return true;
    return false;
}

static PyValue call_all(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    return py_bool(!has_item_that_is(machine, "all", *arguments, false));
}

static PyValue call_any(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    return py_bool(has_item_that_is(machine, "any", *arguments, true));
}

static PyValue call_bool(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)machine, (void)count;
    return py_bool(py_truth(*arguments));
}

static PyValue call_float(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    bool is_number = accepts(machine, "float", *arguments, py_is_number(*arguments));
    return py_float(machine, is_number ? py_real(*arguments) : 0);
}

static PyValue to_whole(PyMachine *machine, const char *function, PyValue number, double (*rounding)(double))
{
    if (!accepts(machine, function, number, py_is_number(number)))
        return py_int(0);
    if (py_is_whole(number))
        return py_int(number.whole);
    double real = rounding(number.real);
    return real >= -0x1p63 && real < 0x1p63 ? py_int((int64_t)real) : py_overflow(machine);
}

static PyValue call_int(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    return to_whole(machine, "int", *arguments, trunc);
}

static PyValue call_round(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    return to_whole(machine, "round", *arguments, nearbyint);
}

static PyValue call_len(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    int64_t length = arguments->count;
    accepts(machine, "len", *arguments, !py_is_number(*arguments));
    if (arguments->kind == PY_STRING && py_spend(machine, length))
        for (const char *byte = arguments->string; *byte; byte++)
            length -= (*byte & 0xc0) == 0x80;
    return py_int(length);
}

/* NULL after an error. */
static PyValue *copy_items(PyMachine *machine, const char *function, PyValue sequence)
{
    accepts(machine, function, sequence, py_is_sequence(sequence));
    PyValue *items = py_new_items(machine, sequence.count);
    for (int64_t index = 0; items && index < sequence.count; index++)
        items[index] = py_item(sequence, index);
    return items;
}

static PyValue call_list(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    const PyValue *items = copy_items(machine, "list", *arguments);
    return items ? (PyValue){PY_LIST, arguments->count, .items = items} : py_int(0);
}

/* Of equals, the first. */
static PyValue extreme(PyMachine *machine, const char *function, PyOperator beats, const PyValue *arguments, int count)
{
    PyValue sequence = count == 1 ? *arguments : (PyValue){PY_TUPLE, count, .items = arguments};
    if (!accepts(machine, function, sequence, py_is_sequence(sequence)) || !sequence.count)
        return py_fail(machine, "`%s` of nothing has no value", function);
    PyValue best = py_item(sequence, 0);
    for (int64_t index = 1; index < sequence.count && py_spend(machine, 1); index++)
        if (py_compare(machine, beats, py_item(sequence, index), best))
            best = py_item(sequence, index);
    return best;
}

static PyValue call_max(PyMachine *machine, const PyValue *arguments, int count)
{
    return extreme(machine, "max", PY_GREATER, arguments, count);
}

static PyValue call_min(PyMachine *machine, const PyValue *arguments, int count)
{
    return extreme(machine, "min", PY_LESS, arguments, count);
}

static PyValue call_pow(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    return py_binary(machine, PY_POWER, arguments[0], arguments[1]);
}

static PyValue call_range(PyMachine *machine, const PyValue *arguments, int count)
{
    for (int index = 0; index < count; index++)
        if (!accepts(machine, "range", arguments[index], py_is_whole(arguments[index])))
            return py_int(0);
    int64_t start = count > 1 ? arguments[0].whole : 0, stop = arguments[count > 1].whole;
    int64_t step = count > 2 ? arguments[2].whole : 1;
    if (!step)
        return py_fail(machine, "a range's step is zero");
    uint64_t length = 0;
    if (step > 0 && start < stop)
        length = ((uint64_t)stop - (uint64_t)start - 1) / (uint64_t)step + 1;
    else if (step < 0 && start > stop)
        length = ((uint64_t)start - (uint64_t)stop - 1) / -(uint64_t)step + 1;
    if (length > INT64_MAX)
        return py_overflow(machine);
    return (PyValue){PY_RANGE, (int64_t)length, .start = start, .step = step};
}

static PyValue call_str(PyMachine *machine, const PyValue *arguments, int count)
{
    enum { LONGEST_NUMBER = 32 };
    (void)count;
    if (!accepts(machine, "str", *arguments, !py_is_sequence(*arguments)) || arguments->kind == PY_STRING)
        return *arguments;
    const char *text = py_text(machine->arena, *arguments);
    machine->bytes += LONGEST_NUMBER;
    py_spend(machine, arguments->kind == PY_FLOAT ? LONGEST_NUMBER * LONGEST_NUMBER : LONGEST_NUMBER);
    return (PyValue){PY_STRING, (int64_t)strlen(text), .string = text};
}

/* Python's versions round a sum of floats in different ways. */
static PyValue call_sum(PyMachine *machine, const PyValue *arguments, int count)
{
    (void)count;
    PyValue sum = py_int(0);
    accepts(machine, "sum", *arguments, py_is_sequence(*arguments));
    for (int64_t index = 0; index < arguments->count && py_spend(machine, 1); index++) {
        PyValue item = py_item(*arguments, index);
        if (accepts(machine, "sum", item, py_is_whole(item)))
            sum = py_binary(machine, PY_ADD, sum, item);
    }
    return sum;
}

static const PyFunction FUNCTIONS[] = {
    {"abs", 1, 1, false, call_abs},      {"all", 1, 1, true, call_all},      {"any", 1, 1, true, call_any},
    {"bool", 1, 1, false, call_bool},    {"float", 1, 1, false, call_float}, {"int", 1, 1, false, call_int},
    {"len", 1, 1, true, call_len},       {"list", 1, 1, true, call_list},    {"max", 1, INT_MAX, true, call_max},
    {"min", 1, INT_MAX, true, call_min}, {"pow", 2, 2, false, call_pow},     {"range", 1, 3, false, call_range},
    {"round", 1, 1, false, call_round},  {"str", 1, 1, false, call_str},     {"sum", 1, 1, true, call_sum},
};

const PyFunction *py_function(const char *name)
{
    for (int index = 0; index < COUNT_OF(FUNCTIONS); index++)
        if (!strcmp(FUNCTIONS[index].name, name))
            return &FUNCTIONS[index];
    return NULL;
}

const char *py_function_names(Arena *arena)
{
    Text text = {.arena = arena};
    for (int index = 0; index < COUNT_OF(FUNCTIONS); index++)
        text_add(&text, "%s%s", index ? ", " : "", FUNCTIONS[index].name);
    return text_string(&text);
}
