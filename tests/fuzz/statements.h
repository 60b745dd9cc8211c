/* Random statements and loop nests. Each function returns marked C that ends in a newline. */
#ifndef WHET_TESTS_FUZZ_STATEMENTS_H
#define WHET_TESTS_FUZZ_STATEMENTS_H

#include "tests/fuzz/expressions.h"

/* The first of a writer's scalars are declared at the top of the function. */
enum { SCALAR_COUNT = 3 };

/* One of the first `kinds`, most often the main one. */
const Kind *pick_kind(Writer *writer, int kinds);

/* Of a random kind and shape. It is neither declared nor listed. */
Variable new_array(Writer *writer, const char *name, int kinds);

/* The header and brace of a loop, which stays open until close_loops. A `whole` one visits all its extent. */
const char *open_loop(Writer *writer, const char *extent, bool whole);

/* Opens a loop for each dimension. `whole` ones visit the padding too. */
const char *open_nest(Writer *writer, const Variable *shape, bool whole);

/* The braces of the innermost `count` open loops. */
const char *close_loops(Writer *writer, int count);

/* `target`, `sign` and a random value. */
const char *assignment(Writer *writer, const char *target, bool real, const char *sign);

/* A sum, product, extreme or the like into `target`. */
const char *accumulation(Writer *writer, const char *target, bool real);

/* Allocates the array, sets all of it, and lists it. No loop may be open, and the caller frees it. */
const char *temporary(Writer *writer, Variable array);

/* A nest over one of the arrays. No loop may be open. */
const char *stage(Writer *writer);

#endif
