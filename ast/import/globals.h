/* The variables that outlive a call, which are as much the function's results as its arguments are. */
#ifndef WHET_AST_IMPORT_GLOBALS_H
#define WHET_AST_IMPORT_GLOBALS_H

#include "ast/import/syntax.h"

/* Fills in the program's `globals` and `unchecked`. */
void read_globals(const Unit *unit, const Syntax *syntax, Program *program);

#endif
