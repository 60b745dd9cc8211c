/* What libwhet needs of an entry, beyond its text, to build and call it with the source gone. */
#ifndef WHET_AUTOTUNE_RECORD_LOADING_H
#define WHET_AUTOTUNE_RECORD_LOADING_H

#include "autotune/record/members.h"

#include <whet/whet.h>

typedef struct {
    whet_parameter shown;
    const char *formula; /* the length that a call must have, as autotune/runtime/formula.h reads it; or NULL */
    const char *first;   /* likewise a lower bound on its offsets, in bytes, if they may be below 0 */
    bool optional;       /* a pointer that the function may test for null */
    bool holds_pointers; /* through which it may reach other memory */
    bool is_fixed;       /* a number that can only have its default */
} Operand;

typedef LIST(Operand) OperandList;

typedef struct {
    OperandList operands; /* the declared parameters, then globals and external functions */
    int declared_count;
    const Operand *result; /* NULL for void */

    const char *before, *original, *after; /* joined, they compile; a variant's text can take the middle place */
    bool has_state, tests_instructions;    /* as in ast/import/surroundings.h */
    bool is_handwritten;                   /* those three are empty: there is no original, and nothing falls back */
    const char *architecture;              /* of the machine that read the source, as `uname -m` has it */
    const char *obstacle;                  /* why it cannot be loaded, in which case the rest is empty; or NULL */
} Loading;

const char *this_architecture(Arena *arena);

/* "float", "int32", "other" */
const char *type_word(whet_type type);

/* 0 for WHET_OTHER. */
size_t type_bytes(whet_type type);

json_t *loading_to_json(Arena *arena, const Loading *loading);
const Loading *loading_from_json(Cursor object);

#endif
