/* A search that keeps its results in a table: `if (q < cost[i][j]) { cost[i][j] = q; cut[i][j] = k; }`. */
#ifndef WHET_AST_PASSES_NOTES_H
#define WHET_AST_PASSES_NOTES_H

#include "ast/passes/pass.h"

/* Where the loop ends in such a branch, the region in which that sets variables, and the elements are stored after the
 * loop if it ever did. Otherwise the region itself. */
const Region *with_notes_in_variables(Pass *pass, const Region *region, const Stmt *loop);

#endif
