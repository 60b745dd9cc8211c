/* A tree as a picture. */
#ifndef WHET_AST_GRAPHVIZ_H
#define WHET_AST_GRAPHVIZ_H

#include "ast/tree.h"

/* A Graphviz digraph with a box for each statement and an oval for each operation. */
const char *stmt_graphviz(Arena *arena, const Stmt *stmt);

#endif
