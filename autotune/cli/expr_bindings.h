/* What the options of `whet expr` say about the names in its expressions. */
#ifndef WHET_AUTOTUNE_CLI_EXPR_BINDINGS_H
#define WHET_AUTOTUNE_CLI_EXPR_BINDINGS_H

#include "autotune/expression/expressions.h"

/* Takes the values of --type, --set and --result. Returns a binding for each name; or NULL, with `*error`. */
const Binding *bindings_read(Arena *arena, const Expressions *expressions, StringList types, StringList sets,
                             StringList results, const char **error);

#endif
