/* The outside of the function: its name, its parameters, its result, and where they are in the text. */
#ifndef WHET_AST_IMPORT_SIGNATURE_H
#define WHET_AST_IMPORT_SIGNATURE_H

#include "ast/import/syntax.h"

/* Returns NULL, or why a variant cannot stand in for the function. */
const char *read_signature(const Unit *unit, const Function *function, Program *program);

/* Sets the fields that describe one element of a type. Returns false unless it is made of numbers alone. */
bool read_element(Arena *arena, CXType type, Parameter *parameter);

#endif
