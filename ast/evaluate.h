/* The value of an integer or boolean expression. */
#ifndef WHET_AST_EVALUATE_H
#define WHET_AST_EVALUATE_H

#include "ast/tree.h"

/* Gives the value of a variable (`offset` is 0), or of an array's element. Returns false if it has none. */
typedef bool (*Lookup)(const Symbol *symbol, long offset, long *value, void *data);

/* Returns false for floats, a failed lookup, a division by zero or a signed overflow. `lookup` may be NULL. Once there
 * is a lookup, every array counts as a non-null pointer. */
bool evaluate(const Expr *expr, Lookup lookup, void *data, long *value);

#endif
