/* Checks the rules of ast/tree.h: types, scopes and single declarations. */
#ifndef WHET_AST_VERIFY_H
#define WHET_AST_VERIFY_H

#include "ast/program.h"

/* Returns NULL for a well-formed region, or the first broken rule. */
const char *verify_region(Arena *arena, const Region *region);

#endif
