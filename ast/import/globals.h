/* The variables that outlive a call, which are as much the function's results as its arguments are. */
#ifndef WHET_AST_IMPORT_GLOBALS_H
#define WHET_AST_IMPORT_GLOBALS_H

#include "ast/import/uses.h"

typedef struct {
    const Variable *variable;
    CXCursor declaration; /* the definition, if the file has it */
    bool written;         /* the function may change it, or what it points to */
} Global;

typedef LIST(Global) GlobalList;

/* Those that are to be parameters. Fills in the program's `unchecked` for the others. */
GlobalList find_globals(const Unit *unit, const Syntax *syntax, const Uses *uses, Program *program);

bool has_initializer(CXCursor declaration);
bool is_defined_elsewhere(CXCursor declaration);

#endif
