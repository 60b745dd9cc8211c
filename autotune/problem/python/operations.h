/* What can be done with Python's values. The first error sticks to the machine, and results after it mean nothing. */
#ifndef WHET_AUTOTUNE_PROBLEM_PYTHON_OPERATIONS_H
#define WHET_AUTOTUNE_PROBLEM_PYTHON_OPERATIONS_H

#include "autotune/problem/python/syntax.h"

/* For one evaluation. */
enum { PY_MOST_ITEMS = 1000000, PY_MOST_STEPS = 5000000 };

/* Returns the int 0. */
PyValue py_fail(PyMachine *machine, const char *format, ...) __attribute__((format(printf, 2, 3)));
PyValue py_overflow(PyMachine *machine);

/* Returns false after any error. */
bool py_spend(PyMachine *machine, int64_t steps);

/* Room for a sequence; NULL after any error. */
PyValue *py_new_items(PyMachine *machine, int64_t count);

PyValue py_float(PyMachine *machine, double real);
PyValue py_unary(PyMachine *machine, PyOperator operation, PyValue operand);
PyValue py_binary(PyMachine *machine, PyOperator operation, PyValue left, PyValue right);
bool py_compare(PyMachine *machine, PyOperator relation, PyValue left, PyValue right);

struct PyFunction {
    const char *name;
    int least, most;     /* arguments */
    bool takes_sequence; /* where it has one argument */
    PyValue (*call)(PyMachine *machine, const PyValue *arguments, int count);
};

const PyFunction *py_function(const char *name); /* or NULL */
const char *py_function_names(Arena *arena);

#endif
