/* Finds where a function may reach files, other processes or the network. */
#ifndef WHET_AST_IMPORT_IO_CALLS_H
#define WHET_AST_IMPORT_IO_CALLS_H

#include "ast/import/syntax.h"

/* Fills in the program's `io_calls`. */
void find_io_calls(const Unit *unit, const Syntax *syntax, Program *program);

#endif
