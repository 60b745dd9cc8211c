/* The part of Python's expressions that problem files use. Whatever is evaluated has Python's value, and the rest is
 * refused by name. Errors say what is wrong, and leave it to the caller to say where. */
#ifndef WHET_AUTOTUNE_PROBLEM_PYTHON_PYTHON_H
#define WHET_AUTOTUNE_PROBLEM_PYTHON_PYTHON_H

#include "ast/arena.h"

#include <stdint.h>

typedef enum { PY_BOOL, PY_INT, PY_FLOAT, PY_STRING, PY_LIST, PY_TUPLE, PY_RANGE } PyKind;

typedef struct PyValue PyValue;
struct PyValue {
    PyKind kind;
    int64_t count; /* of a sequence's items, or a string's bytes */
    union {
        int64_t whole; /* of a bool too */
        double real;   /* always finite */
        const char *string;
        const PyValue *items;
        struct {
            int64_t start, step;
        };
    };
};

static inline PyValue py_int(int64_t whole)
{
    return (PyValue){PY_INT, .whole = whole};
}

static inline PyValue py_bool(bool truth)
{
    return (PyValue){PY_BOOL, .whole = truth};
}

static inline bool py_is_whole(PyValue value)
{
    return value.kind <= PY_INT;
}

static inline bool py_is_number(PyValue value)
{
    return value.kind <= PY_FLOAT;
}

static inline bool py_is_sequence(PyValue value)
{
    return value.kind >= PY_LIST;
}

static inline double py_real(PyValue number)
{
    return number.kind == PY_FLOAT ? number.real : (double)number.whole;
}

bool py_truth(PyValue value);
PyValue py_item(PyValue sequence, int64_t index);
const char *py_kind_name(PyKind kind); /* "an int" */

/* As str() gives it, for a number or a string. */
const char *py_text(Arena *arena, PyValue value);

typedef struct PyNode PyNode;

typedef struct {
    const PyNode *root;
    LIST(int) slots; /* of the names that it uses, each once */
} PyFormula;

/* A name's slot is its place in `names`. Where only a sequence makes sense, as in max(name) or name[0], it is
 * `sequence_offset` further on. Returns NULL with an error. */
const PyFormula *py_parse(Arena *arena, const char *text, StringList names, int sequence_offset, const char **error);

/* Start one as `PyMachine machine = {.arena = arena}`. The counts only ever grow. */
typedef struct {
    Arena *arena; /* for values and errors */
    const char *error;
    long steps, bytes;
    long step_limit; /* of the evaluation under way */
} PyMachine;

/* Time and memory are bounded. Returns false with the machine's error. */
bool py_evaluate(PyMachine *machine, const PyFormula *formula, const PyValue *slots, PyValue *value);

typedef struct {
    bool is_known; /* the value is a whole number between these */
    int64_t least, most;
} PyBounds;

typedef enum { PY_NEVER, PY_ALWAYS, PY_UNSURE } PyVerdict;

/* Whether the formula is true for the values within the bounds. Unless it is unsure, no evaluation would fail. */
PyVerdict py_foresee(PyMachine *machine, const PyFormula *formula, const PyBounds *slots);

#endif
