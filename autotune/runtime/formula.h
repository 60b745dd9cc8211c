/* An array's length in terms of the other arguments, in a form that a call can afford to evaluate.
 *
 * The text is in prefix notation, with a space between words. `$3` is integer parameter number 3, from 0, `#3` the
 * address of array number 3, and `@3` its element, whose subscript follows. The operators are C's, with `neg`, `min`,
 * `max` and `?`. `int8` to `uint32` convert as C does, and `uint64` gives up on a negative number. */
#ifndef WHET_AUTOTUNE_RUNTIME_FORMULA_H
#define WHET_AUTOTUNE_RUNTIME_FORMULA_H

#include "ast/arena.h"

typedef struct Formula Formula;

enum { MOST_FORMULA_WORDS = 400 };

/* NULL if the text is malformed, or names a parameter from `parameters` on. */
const Formula *formula_parse(Arena *arena, const char *text, int parameters);

typedef enum { FORMULA_KNOWN, FORMULA_UNKNOWN, FORMULA_OVERFLOWS } FormulaOutcome;

/* `sign` is the one before the parameter's number. Returns false if there is no telling. */
typedef bool FormulaLookup(const void *data, char sign, int parameter, long subscript, long *value);

FormulaOutcome formula_evaluate(const Formula *formula, FormulaLookup *lookup, const void *data, long *value);

#endif
