/* Random subscripts, values and conditions. Most are tame, since a program that whet must leave alone tests little. */
#ifndef WHET_TESTS_FUZZ_EXPRESSIONS_H
#define WHET_TESTS_FUZZ_EXPRESSIONS_H

#include "ast/type.h"
#include "tests/fuzz/markup.h"
#include "tests/fuzz/random.h"

typedef struct {
    const char *name;
    Scalar scalars[2]; /* of its even and odd numbers */
    int width;         /* numbers in an element */
} Kind;

enum { FLOAT, DOUBLE, INT, UNSIGNED, LONG, SHORT, BYTE, PLAIN_KINDS, KIND_COUNT = PLAIN_KINDS + 2 };

extern const Kind KINDS[KIND_COUNT];

/* An array, or with rank 0 a scalar. */
typedef struct {
    const char *name;
    const Kind *kind;
    int rank;
    const char *extents[3];
    const char *row;         /* the distance between rows, if it is not the last extent */
    bool constant, nested;   /* `nested` is a[i][j] */
    bool bounded, temporary; /* a bounded array has only its extents, each with `padding` more */
    int padding;
    int tables; /* how many of its subscripts follow a pointer; such an array is bounded */
} Variable;

typedef LIST(Variable) VariableList;

/* It stays within [0, extent). */
typedef struct {
    const char *name, *extent;
} Iterator;

typedef struct {
    Arena *arena;
    Random random;
    bool exact;
    bool only_reals; /* floats that decide an integer would turn relaxed math off */
    int wildness;    /* the percentage of decisions that go the unusual way */
    int main_kind;   /* of most variables */
    int rank;        /* of the largest arrays */
    const char *size_type;
    bool regular;         /* arrays are flat, of the main kind, and of one shape but for `b` */
    bool transposed;      /* `b` has its extents the other way round */
    bool rows;            /* most arguments of rank 2 and more have tables */
    bool shared_counters; /* declared once, at the top */
    VariableList arrays, scalars;
    LIST(Iterator) loops; /* those that are open */
    int deepest, names;
} Writer;

#define FORMAT(...) arena_format(writer->arena, __VA_ARGS__)

typedef enum { FOR_INTEGER, FOR_REAL, FOR_WRITING } Use;

/* Draws whether a decision goes the unusual way. */
bool wild(Writer *writer);

/* Whether it holds floats. */
bool is_real(const Variable *variable);

/* One of the open loops, or the constant 0 if there is none. */
const Iterator *any_iterator(Writer *writer);

/* The length of a dimension. */
const char *padded(Writer *writer, const Variable *array, int dimension);

/* An access to the array. A bounded one must have an open loop for each dimension. */
const char *element(Writer *writer, const Variable *array);

/* Prefers one that fits the open loops. NULL if none turns up. */
const Variable *pick_array(Writer *writer, Use use);

/* A test with no side effects. */
const char *condition(Writer *writer);

/* An expression with no side effects, of at most `depth` levels. Unless `real`, it is an integer. */
const char *value(Writer *writer, bool real, int depth);

#endif
