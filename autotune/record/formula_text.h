/* Writes an array's length for libwhet: once for its checks, and once for people. */
#ifndef WHET_AUTOTUNE_RECORD_FORMULA_TEXT_H
#define WHET_AUTOTUNE_RECORD_FORMULA_TEXT_H

#include "ast/program.h"

/* As autotune/runtime/formula.h reads it; NULL if it cannot be said so. `operands` has, for each of the program's
 * parameters, its place in the signature, or -1. */
const char *formula_text(Arena *arena, const Program *program, const int *operands, const Expr *length);

/* As C, without the conversions that keep a value. */
const char *length_text(Arena *arena, const Expr *length);

#endif
