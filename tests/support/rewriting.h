/* Lets a test of an analysis or a pass read as an example: a few lines of C in, the expected C or refusal out. */
#ifndef WHET_TESTS_SUPPORT_REWRITING_H
#define WHET_TESTS_SUPPORT_REWRITING_H

#include "ast/passes/pass.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test whose state is a `Pass *`. */
#define PASS_TEST(test) cmocka_unit_test_setup_teardown(test, open_pass, close_pass)
int open_pass(void **state);
int close_pass(void **state);

/* The first region of the source's function, normalized. */
const Region *region_of(Pass *pass, const char *source);

/* `for (long i = 0; i < n; i++) { BODY }`, over `float s, t`, whose values are used afterwards, `float *x, *y` and `int
 * *k`. */
const Region *loop_around(Pass *pass, const char *body);

typedef const Region *(*SymbolPass)(Pass *pass, const Region *region, const Symbol *symbol);

/* Runs a pass on that loop. */
const Region *apply_to_loop(Pass *pass, SymbolPass transform, const char *body);

/* The iterator of the loop with this label; and the array with this name. */
const Symbol *loop_named(Pass *pass, const Region *region, const char *label);
const Symbol *array_named(const Region *region, const char *name);

/* These ignore differences in white space. */
void assert_text(const char *text, const char *expected);
void assert_text_has(const char *text, const char *part);

/* The region is well formed, and prints as expected. */
void assert_region(Pass *pass, const Region *region, const char *expected);

/* The pass gave no region, and its reason contains this. */
void assert_refused(const Pass *pass, const void *result, const char *reason);

#endif
