/* Turns vector expressions into a C function. */
#ifndef WHET_AUTOTUNE_EXPRESSION_TRANSLATION_H
#define WHET_AUTOTUNE_EXPRESSION_TRANSLATION_H

#include "autotune/expression/expressions.h"

/* How each such file starts. */
#define TRANSLATION_MARK "/* Written by whet from these expressions:"

/* Whether the file is one of those that are only right under --math exact: a loop reduces values that it has rounded,
 * and a later loop must get the very same ones. */
bool translation_needs_exact_math(const char *source);

/* A whole file. The function's parameters are the length `n`, and then the names that are passed, in their order.
 * `folder` is for a temporary file. On bad input returns NULL, with a message in `*error`. */
const char *translate_expressions(Arena *arena, const Expressions *expressions, const Binding *bindings,
                                  const char *function, const char *folder, const char **error);

#endif
