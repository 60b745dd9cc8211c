/* Lists all that a call depends on: the declared parameters, the globals, and the members of both. */
#ifndef WHET_AST_IMPORT_PARAMETERS_H
#define WHET_AST_IMPORT_PARAMETERS_H

#include "ast/import/syntax.h"

/* Fills in the program's `parameters`, `declared_count` and `unchecked`. */
void read_parameters(const Unit *unit, const Syntax *syntax, Program *program);

#endif
