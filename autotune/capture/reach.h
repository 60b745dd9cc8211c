/* Code that finds how far a call will reach into an array, where that depends on the data: `x[column[j]]`. */
#ifndef WHET_AUTOTUNE_CAPTURE_REACH_H
#define WHET_AUTOTUNE_CAPTURE_REACH_H

#include "ast/program.h"

typedef struct {
    /* The function's loops with only what the array's subscripts need. NULL if one cannot be known on entry. */
    const Stmt *body;
    const Symbol *end; /* at each access, the body assigns this the offset in bytes just after it */
    bool is_uneven;    /* it tests conditions, reads arrays or has rows of varying length: a formula may give more */
} Reach;

/* Whether a parameter has one value while a row of `array` is measured: it is not `many`, or lies in a struct that
 * leads to that row. */
bool is_fixed_for_row(const Program *program, int parameter, int array);

/* The symbols of the sketch whose values cannot be worked out on entry. With `rehearsing`, stores to the arguments'
 * arrays are made too, to copies. */
SymbolList unforeseeable_symbols(Arena *arena, const Program *program, bool rehearsing);

Reach reach_into(Arena *arena, const Program *program, SymbolList unforeseeable, int parameter);

#endif
