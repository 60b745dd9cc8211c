/* Idioms for loops whose iterations depend on each other, in ways that a pass can sometimes undo. Each is the `write`
 * of an Idiom. */
#ifndef WHET_TESTS_FUZZ_TANGLES_H
#define WHET_TESTS_FUZZ_TANGLES_H

#include "tests/fuzz/expressions.h"

/* Statements that read and write the same arrays at fixed distances. */
const char *shifted_statements(Writer *writer);

/* Subscripts that meet in only some iterations, or for only some arguments. */
const char *crossing_subscripts(Writer *writer);

/* Variables and fixed elements that live from one iteration to the next. */
const char *carried_values(Writer *writer);

/* Tests and clamps of the counter. */
const char *edge_tests(Writer *writer);

#endif
