/* Tokens and trees of Python expressions. */
#ifndef WHET_AUTOTUNE_PROBLEM_PYTHON_SYNTAX_H
#define WHET_AUTOTUNE_PROBLEM_PYTHON_SYNTAX_H

#include "autotune/problem/python/python.h"

typedef enum { PY_TOKEN_END, PY_TOKEN_LITERAL, PY_TOKEN_NAME, PY_TOKEN_SYMBOL } PyTokenKind;

typedef struct {
    PyTokenKind kind; /* a keyword is a symbol */
    const char *text;
    int column; /* from 1 */
    PyValue value;
} PyToken;

/* The last is PY_TOKEN_END. Returns NULL with an error, which is where most of the rest of Python is refused. */
const PyToken *py_tokens(Arena *arena, const char *text, const char **error);

typedef enum {
    PY_BIT_OR,
    PY_BIT_XOR,
    PY_BIT_AND,
    PY_SHIFT_LEFT,
    PY_SHIFT_RIGHT,
    PY_ADD,
    PY_SUBTRACT,
    PY_MULTIPLY,
    PY_DIVIDE,
    PY_FLOOR_DIVIDE,
    PY_MODULO,
    PY_POWER,
    PY_PLUS,
    PY_MINUS,
    PY_INVERT,
    PY_EQUAL,
    PY_UNEQUAL,
    PY_LESS,
    PY_AT_MOST,
    PY_GREATER,
    PY_AT_LEAST,
    PY_IN,
    PY_NOT_IN,
} PyOperator;

const char *py_operator_text(PyOperator operation);

typedef enum {
    PY_LITERAL,
    PY_NAME,
    PY_LOCAL, /* a comprehension's variable */
    PY_UNARY,
    PY_BINARY,
    PY_NOT,
    PY_AND,
    PY_OR,
    PY_COMPARISON,  /* each operand after the first has the `relation` that stands before it */
    PY_CONDITIONAL, /* the value, the test, the other value */
    PY_DISPLAY,     /* of the kind of `value` */
    PY_SUBSCRIPT,
    PY_CALL,
    PY_COMPREHENSION, /* the element, then clauses: each a PY_FOR or a test */
    PY_GENERATOR,     /* the same, as a call's only argument */
    PY_FOR,           /* `name` in its operand */
} PyNodeKind;

typedef struct PyFunction PyFunction;

enum { PY_MOST_LOCALS = 16 };

struct PyNode {
    PyNodeKind kind;
    PyOperator operation, relation;
    LIST(PyNode *) operands;
    PyValue value;
    const char *name;
    const PyFunction *function;
    int slot, height;
};

/* Gives names their slots and calls their functions, and fills in the formula. Returns what is wrong, or NULL. */
const char *py_resolve(Arena *arena, PyNode *root, StringList names, int sequence_offset, PyFormula *formula);

#endif
