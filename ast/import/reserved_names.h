/* The names that whet's own code uses, in and around a variant, all start in one way. */
#ifndef WHET_AST_IMPORT_RESERVED_NAMES_H
#define WHET_AST_IMPORT_RESERVED_NAMES_H

#include "ast/import/syntax.h"

/* An error about the first name of the user's that might hide one of those, or be hidden by it; or NULL. */
const char *find_reserved_name(const Unit *unit, const Syntax *syntax);

#endif
