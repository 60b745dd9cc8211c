/* Has clang parse vector expressions, and say what type each of their values has. */
#ifndef WHET_AUTOTUNE_EXPRESSION_TYPING_H
#define WHET_AUTOTUNE_EXPRESSION_TYPING_H

#include "autotune/expression/expressions.h"

/* What is known of one term. */
typedef struct {
    const char *variable; /* a name for it in C */
    whet_type type;
    const char *element; /* a reduction's: a name for what each iteration adds */
    whet_type element_type;
} Typed;

/* "STEM_3": a name that the text does not use. `*counter` starts at 0, and keeps the names apart. */
const char *fresh_name(Arena *arena, const Expressions *expressions, const char *stem, int *counter);

/* Fills in `typed` for each term. It writes a file in `folder`. Returns NULL, or an error that points at the text. */
const char *find_types(Arena *arena, const Expressions *expressions, const Binding *bindings, const char *folder,
                       int *counter, Typed *typed);

#endif
