/* Makes a function reach its arguments through pointers in memory: the fields of a struct, or tables of rows. Macros
 * put those in the arguments' places, so the statements are written as for any other function. */
#ifndef WHET_TESTS_FUZZ_HOLDERS_H
#define WHET_TESTS_FUZZ_HOLDERS_H

#include "tests/fuzz/expressions.h"

/* The body, with tables for the arrays that have some, and now and then with a struct for arrays and sizes. */
const char *with_holders(Writer *writer, VariableList arguments, const char *body);

#endif
