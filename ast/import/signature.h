/* The outside of the function: its name, its result, and where its parts are in the text. */
#ifndef WHET_AST_IMPORT_SIGNATURE_H
#define WHET_AST_IMPORT_SIGNATURE_H

#include "ast/import/syntax.h"

/* Returns NULL, or why a variant cannot stand in for the function. */
const char *read_signature(const Unit *unit, const Function *function, Program *program);

#endif
